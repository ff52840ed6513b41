// SPDX-License-Identifier: MIT
#include <err.h>
#include <string.h>

#include "events/raw.h"

char *format_raw(const struct rawpmu_event *event, const char *perf, size_t length, char *text)
{
	const char *modifiers = perf + length;
	/* On a hybrid, a bare code would be opened on both sides, and mean another event on one. */
	bool side = event->core->hardware_id && !strncmp(event->pmu, "cpu_", 4);
	uint64_t code = event->code;
	char *end;

	if (side)
		text = stpcpy(stpcpy(text, event->pmu), "/");
	*text = 'r';
	end = text + 1 + (67u - __builtin_clzll(code | 1)) / 4;
	for (char *at = end; --at > text; code >>= 4)
		*at = "0123456789abcdef"[code & 0xf];
	while (modifiers > perf && modifiers[-1] != '/' && modifiers[-1] != ':')
		modifiers--;
	length = modifiers == perf ? 0 : perf + length - modifiers;
	if (side || length) {
		*end++ = side ? '/' : ':';
		end = mempcpy(end, modifiers, length);
	}
	*end = '\0';
	return end;
}

void warn_of_raw_code(const char *name, const struct rawpmu_event *event, const char *perf)
{
	if (needs_more(event))
		warnx("warning: a raw code cannot carry the extra register (config1=0x%llx) that %s needs; use %s",
		      event->attr->config1, name, perf);
}
