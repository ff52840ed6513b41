// SPDX-License-Identifier: GPL-2.0-only
/* Keeps perf and the NMI watchdog off x86's counters. */
#include <linux/perf_event.h>
#include <asm/nmi.h>

#include "arch.h"

/* From version 6, perf reserves Intel's counters at addresses that the reservation ignores. */
#define FIRST_UNRESERVABLE_VERSION 6

/* perf needs every general counter before it creates its first event, so one is lock enough. */
static unsigned int first_select_msr(void)
{
	return rawpmu_pmu->kind == RPMU_PMU_INTEL ? MSR_ARCH_PERFMON_EVENTSEL0 : MSR_K7_EVNTSEL0;
}

void rawpmu_arch_find_perf(unsigned int cpu)
{
	rawpmu_cpu(cpu)->contested = rawpmu_cpu(cpu)->core->version >= FIRST_UNRESERVABLE_VERSION;
}

bool rawpmu_arch_lock_perf_out(void)
{
	return reserve_evntsel_nmi(first_select_msr());
}

void rawpmu_arch_let_perf_in(void)
{
	release_evntsel_nmi(first_select_msr());
}

void rawpmu_arch_lock_perf_out_of(unsigned int cpu)
{
}

void rawpmu_arch_watch_perf(bool watch)
{
}
