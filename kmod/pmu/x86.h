/* SPDX-License-Identifier: GPL-2.0-only */
/* What Intel's and AMD's counters share. Any MSR may fault, above all under a hypervisor. */
#ifndef RAWPMU_PMU_X86_H
#define RAWPMU_PMU_X86_H

#include <linux/time64.h>
#include <asm/msr.h>
#include <asm/processor.h>

#include "compat.h"
#include "pmu/pmu.h"

#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
/* Event, unit mask, edge, invert and threshold. */
#define SELECT_COMMON_FIELDS 0xff84ffffULL

/* Events that add up a queue's entries in each cycle stay well below this. */
#define MOST_EVENTS_PER_NS 1024

static inline bool msr_exists(u32 msr)
{
	u32 low, high;

	return !rdmsr_safe(msr, &low, &high);
}

static inline u64 msr_get(u32 msr)
{
	u32 low, high;

	if (rdmsr_safe(msr, &low, &high))
		return 0;
	return (u64)high << 32 | low;
}

/* Quicker, for one that has answered before. If it faults after all, the kernel warns and gives 0. */
static inline u64 msr_get_known(u32 msr)
{
	return __rdmsr(msr);
}

static inline bool msr_put(u32 msr, u64 value)
{
	return !wrmsr_safe(msr, lower_32_bits(value), upper_32_bits(value));
}

static inline u64 x86_select(u64 config, u32 mode)
{
	u64 select = config | SELECT_ENABLE;

	if (mode & RPMU_MODE_USER)
		select |= SELECT_USER;
	if (mode & RPMU_MODE_KERNEL)
		select |= SELECT_KERNEL;
	return select;
}

/* Returns the flags for a core whose general @counters do not count a frequent @event. */
static inline u32 x86_self_test(u64 counters, u64 event)
{
	if (rawpmu_counters_move(counters, x86_select(event, RPMU_MODE_USER | RPMU_MODE_KERNEL)))
		return 0;
	return RPMU_CORE_EVENTS_FROZEN | RPMU_CORE_CYCLES_FROZEN;
}

/* A count must stay below the top bit. That leaves 48-bit counters alone for over two minutes. */
static inline u64 x86_fold_period(const struct rpmu_core_type *core)
{
	unsigned int width = min_not_zero(core->width, core->fixed_width);

	return BIT_ULL(clamp(width, 40U, 48U) - 1) / MOST_EVENTS_PER_NS;
}

static inline bool x86_select_interrupts(u64 select)
{
	return (select & SELECT_ENABLE) && (select & SELECT_INTERRUPT);
}

static inline bool x86_user_may_read(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

#endif
