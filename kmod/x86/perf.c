// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps perf and the NMI watchdog off x86's counters. perf reserves every general counter before
 * it creates its first event, so reserving one of them is enough.
 */
#include <linux/perf_event.h>
#include <asm/nmi.h>

#include "perf.h"

/* From version 6, perf reserves Intel's counters at addresses that the reservation ignores. */
#define FIRST_UNRESERVABLE_VERSION 6

static int intel_detect(unsigned int cpu)
{
	if (rawpmu_cpu(cpu)->core->version >= FIRST_UNRESERVABLE_VERSION)
		rawpmu_cpu_set_perf(cpu, RAWPMU_PERF_MAY_INTRUDE);
	return 0;
}

static bool intel_reserve(void)
{
	return reserve_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0);
}

static void intel_unreserve(void)
{
	release_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0);
}

const struct rawpmu_perf_ops rawpmu_intel_perf = {
	.detect = intel_detect,
	.reserve = intel_reserve,
	.unreserve = intel_unreserve,
};

static bool amd_reserve(void)
{
	return reserve_evntsel_nmi(MSR_K7_EVNTSEL0);
}

static void amd_unreserve(void)
{
	release_evntsel_nmi(MSR_K7_EVNTSEL0);
}

const struct rawpmu_perf_ops rawpmu_amd_perf = {
	.reserve = amd_reserve,
	.unreserve = amd_unreserve,
};
