// SPDX-License-Identifier: MIT
/* The kernel's tracepoints, by name or by a pattern such as sched:*. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "events/lookup.h"
#include "util/macros.h"
#include "util/system.h"

static bool find_folder(char folder[PATH_MAX])
{
	static const char *const mounts[] = { "kernel/tracing", "kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		snprintf(folder, PATH_MAX, "%s/%s/events/", rp_sysfs_root(), mounts[i]);
		if (!access(folder, X_OK))
			return true;
	}
	return false;
}

bool rp_can_list_tracepoints(void)
{
	char folder[PATH_MAX];

	return find_folder(folder);
}

/* @path ends with SYSTEM/EVENT/id, which starts at @start. */
static int deliver(struct rp_lookup *lookup, const char *path, size_t start)
{
	struct rp_text rest = rp_text(path + start), system = rp_text_take(&rest, '/');
	struct rp_text event = rp_text_take(&rest, '/');
	long id = rp_read_number(path, -1);
	char name[RP_EVENT_MAX];
	struct rp_encoding enc;

	if (id < 0)
		return 0;
	snprintf(name, sizeof(name), "%.*s:%.*s", RP_PRINT(system), RP_PRINT(event));
	rp_start_on(&enc, "tracepoint", PERF_TYPE_TRACEPOINT, id);
	enc.event.name = name;
	enc.event.flags |= RAWPMU_EVENT_KERNEL;
	return rp_deliver(lookup, &enc);
}

int rp_find_tracepoint(struct rp_lookup *lookup)
{
	struct rp_text event = lookup->name, system = rp_text_take(&event, ':');
	char pattern[PATH_MAX];
	glob_t paths = { 0 };
	size_t start;
	int ret = 0;

	if (!event.length || lookup->in_core_terms || !find_folder(pattern))
		return 0;
	start = strlen(pattern);
	rp_append(pattern, sizeof(pattern), "%.*s/%.*s/id", RP_PRINT(system), RP_PRINT(event));
	if (glob(pattern, 0, NULL, &paths) == GLOB_NOSPACE)
		ret = rp_no_memory();
	for (size_t i = 0; !ret && i < paths.gl_pathc; i++)
		ret = deliver(lookup, paths.gl_pathv[i], start);
	globfree(&paths);
	return ret;
}
