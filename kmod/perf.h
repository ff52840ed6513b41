/* SPDX-License-Identifier: GPL-2.0-only */
/* How the module keeps the kernel's perf driver off a PMU while it counts. */
#ifndef RAWPMU_PERF_H
#define RAWPMU_PERF_H

#include "cpu.h"

/* x86 fills in reserve() and unreserve(), and Arm has_events(). All are optional. */
struct rawpmu_perf_ops {
	/* These run under the hotplug lock. */

	/* Looks for the driver on a CPU that has come online. An error keeps that offline. */
	int (*detect)(unsigned int cpu);
	/*
	 * A call that the driver honours: it fails if perf has events, and touches no register. So
	 * whatever still runs afterwards is firmware's.
	 */
	bool (*reserve)(void);
	void (*unreserve)(void);

	/*
	 * For a driver that stays off each CPU for which rawpmu_perf_is_out(): whether it had
	 * events on the current one by then. Interrupts are off.
	 */
	bool (*has_events)(void);

	/*
	 * Starts or stops undoing what else closes the registers. It runs under rawpmu_lock, and
	 * never under the hotplug lock.
	 */
	void (*watch)(bool watch);

	/* The module is being unloaded, and no CPU can come online. */
	void (*exit)(void);
};

extern const struct rawpmu_perf_ops *rawpmu_perf;
extern const struct rawpmu_perf_ops rawpmu_intel_perf, rawpmu_amd_perf, rawpmu_arm_perf;

static inline int rawpmu_perf_detect(unsigned int cpu)
{
	if (rawpmu_perf->detect)
		return rawpmu_perf->detect(cpu);
	return 0;
}

static inline bool rawpmu_perf_has_events(void)
{
	return rawpmu_perf->has_events && rawpmu_perf->has_events();
}

#endif
