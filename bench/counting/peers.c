// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>
#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "peers.h"
#include "least.h"

static struct perf_event_attr attr_for(const struct unit *unit)
{
	return (struct perf_event_attr){ .size = sizeof(struct perf_event_attr),
					 .type = PERF_TYPE_HARDWARE,
					 .config = unit->perf };
}

uint64_t cost_of_system_call(const struct unit *unit)
{
	struct perf_event_attr attr = attr_for(unit);
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	uint64_t value, cost;

	if (fd < 0)
		return 0;
	cost = LEAST_BETWEEN(read(fd, &value, sizeof(value)) > 0 ? value : 0);
	close(fd);
	return cost;
}

uint64_t cost_of_libperf(const struct unit *unit)
{
	struct perf_thread_map *self = perf_thread_map__new_dummy();
	struct perf_event_attr attr = attr_for(unit);
	struct perf_counts_values counts;
	struct perf_evsel *event;
	uint64_t cost = 0;

#ifdef __aarch64__
	attr.config1 = 0x2; /* asks for access to the register */
#endif
	libperf_init(NULL);
	perf_thread_map__set_pid(self, 0, 0);
	event = perf_evsel__new(&attr);
	if (!perf_evsel__open(event, NULL, self) && !perf_evsel__mmap(event, 0)) {
		cost = LEAST_BETWEEN((perf_evsel__read(event, 0, 0, &counts), counts.val));
		perf_evsel__munmap(event);
	}
	perf_evsel__close(event);
	perf_evsel__delete(event);
	perf_thread_map__put(self);
	return cost;
}

uint64_t cost_of_papi(const struct unit *unit, int events)
{
	const char *names[] = { unit->papi, "perf::BRANCHES", "perf::BRANCH-MISSES",
				"perf::CACHE-MISSES" };
	int set = PAPI_NULL;
	long long values[4];
	uint64_t cost = 0;

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		return 0;
	PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL);
	PAPI_create_eventset(&set);
	for (int i = 0; i < events; i++)
		PAPI_add_named_event(set, names[i]);
	if (PAPI_num_events(set) == events && PAPI_start(set) == PAPI_OK) {
		cost = LEAST_BETWEEN((PAPI_read(set, values), (uint64_t)values[0]));
		PAPI_stop(set, values);
	}
	PAPI_cleanup_eventset(set);
	PAPI_destroy_eventset(&set);
	return cost;
}
