/* SPDX-License-Identifier: GPL-2.0-only */
/* Ways to set a guest up. */
#ifndef SELFTESTS_JEVENTS_MACHINE_H
#define SELFTESTS_JEVENTS_MACHINE_H

#include "need.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>

/* Where perf has no driver, the module is what counts. */
#define NEED_COUNTERS()                                                           \
	do {                                                                      \
		NEED("exact");                                                    \
		if (has_feature("no-perf") && access("/dev/rawpmu", F_OK))        \
			ASSERT_EQ(0, system("insmod $RAWPMU_MODULES/rawpmu.ko")); \
	} while (0)

/* Takes one fault on each of @count new pages, and gives the first. */
static inline char *touch_pages(int count)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	madvise(memory, count * page, MADV_NOHUGEPAGE);
	for (int i = 0; i < count; i++)
		((volatile char *)memory)[i * page] = 1;
	return memory;
}

/* A short sleep can be over before it has begun. */
static inline void switch_out(void)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	do {
		usleep(1000);
		getrusage(RUSAGE_THREAD, &after);
	} while (after.ru_nvcsw == before.ru_nvcsw);
}

/* This process then sees only two instances of an uncore PMU called box, of these types. */
static inline int pretend_boxes(int first, int second)
{
	const char *folder = "/sys/bus/event_source/devices";
	char script[256];

	snprintf(
		script, sizeof(script),
		"cd %s && n=0 && for type in %d %d; do box=uncore_box_$((n++)); mkdir -p $box/format; "
		"echo $type >$box/type; echo 0 >$box/cpumask; echo config:0-7 >$box/format/event; done",
		folder, first, second);
	return unshare(CLONE_NEWNS) || mount("none", folder, "tmpfs", 0, NULL) || system(script);
}

#endif
