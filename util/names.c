// SPDX-License-Identifier: MIT
/* Rewrites and compares the names of events, metrics and their groups. */
#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "util/names.h"
#include "util/text.h"

/* Whether the text before @event's first slash is a name for @pmu, and not the event's own. */
static bool starts_with_pmu(const char *event, const char *pmu)
{
	size_t length = strcspn(event, "/");

	return memmem(pmu, strlen(pmu), event, length) || strcspn(event, "*?") < length ||
	       rp_starts_with(event, "default_core/") || rp_starts_with(event, "armv8_pmuv3");
}

bool rp_event_on_pmu(char *text, size_t size, const char *pmu, const char *event)
{
	const char *slash = strchr(event, '/'), *colon = strchrnul(event, ':');
	int length;

	if (!slash)
		length = snprintf(text, size, "%s/%.*s/%s", pmu, (int)(colon - event), event,
				  colon + !!*colon);
	else if (starts_with_pmu(event, pmu))
		length = snprintf(text, size, "%s%s", pmu, slash);
	else
		length = snprintf(text, size, "%s/%.*s,%s", pmu, (int)(slash - event), event,
				  slash + 1);
	return length >= 0 && (size_t)length < size;
}

size_t rp_metric_item_length(const char *list)
{
	const char *at = list + strcspn(list, "=,");
	char quote = '\0';
	long depth = 0;

	for (; *at && (*at != ',' || quote || depth > 0); at++) {
		if (*at == '\\' && at[1]) {
			at++;
		} else if (quote) {
			if (*at == quote)
				quote = '\0';
		} else if (strchr("'\"@", *at)) {
			quote = *at;
		} else if (*at == '(') {
			depth++;
		} else if (*at == ')') {
			depth--;
		}
	}
	return at - list;
}

/* Linux puts this before the names of Intel's top-down metrics. */
static const char *without_prefix(const char *name)
{
	if (strncasecmp(name, "tma_", strlen("tma_")))
		return name;
	return name + strlen("tma_");
}

bool rp_same_metric(const char *a, const char *b)
{
	return !strcasecmp(without_prefix(a), without_prefix(b));
}

bool rp_take_group(const char **groups, char *name, size_t size)
{
	size_t length;

	*groups += strspn(*groups, "; ");
	length = strcspn(*groups, ";");
	snprintf(name, size, "%.*s", (int)length, *groups);
	rp_trim(name);
	*groups += length;
	return length;
}

int rp_topdown_level_of(const char *group)
{
	static const char *const stems[] = { "TopdownL", "Topdown_L", "PipelineL" };

	for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
		size_t length = strlen(stems[i]);

		if (!strncasecmp(group, stems[i], length) && group[length] >= '1' &&
		    group[length] <= '9' && !group[length + 1])
			return group[length] - '0';
	}
	return 0;
}

bool rp_is_share_of_time(const char *unit)
{
	return unit[0] == '%' || !strcmp(unit, "percent") || !strcmp(unit, "percent of slots") ||
	       !strcmp(unit, "percent of cycles");
}
