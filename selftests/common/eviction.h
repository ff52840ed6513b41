/* SPDX-License-Identifier: GPL-2.0-only */
/* Fills every counter with pinned events, as `perf stat -a -e cycles:D,...` would. */
#ifndef SELFTESTS_EVICTION_H
#define SELFTESTS_EVICTION_H

#include <rawpmu/events.h>

#include "counting.h"

/* More than any guest has counters. Those that find none do no harm. */
#define EVICTORS_PER_EVENT 12

struct eviction {
	int count;
	int fds[8 * EVICTORS_PER_EVENT];
};

static inline int pin_on_each_cpu(void *arg, const struct rawpmu_event *event)
{
	struct perf_event_attr attr = *event->attr;
	struct eviction *eviction = arg;

	for (int i = 0; i < nr_cpus() * EVICTORS_PER_EVENT; i++) {
		int fd = syscall(SYS_perf_event_open, &attr, -1, i % nr_cpus(), -1,
				 PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0)
			eviction->fds[eviction->count++] = fd;
	}
	return 0;
}

/* Where the module keeps perf out, this takes nothing. */
static inline void evict_all(struct eviction *eviction)
{
	eviction->count = 0;
	rawpmu_encode(NULL, "instructions:D", pin_on_each_cpu, eviction);
	rawpmu_encode(NULL, "cycles:D", pin_on_each_cpu, eviction);
}

static inline void end_eviction(struct eviction *eviction)
{
	while (eviction->count)
		close(eviction->fds[--eviction->count]);
}

#endif
