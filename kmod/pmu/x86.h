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

/* The narrowest counters, of 40 bits, last half a minute. */
#define X86_FOLD_PERIOD NSEC_PER_SEC

static inline bool msr_exists(u32 msr)
{
	u32 low, high;

	return !rdmsr_safe(msr, &low, &high);
}

static inline u64 msr_get(u32 msr)
{
	u32 low, high;

	return rdmsr_safe(msr, &low, &high) ? 0 : (u64)high << 32 | low;
}

static inline bool msr_put(u32 msr, u64 value)
{
	return !wrmsr_safe(msr, lower_32_bits(value), upper_32_bits(value));
}

static inline u64 x86_select(u64 config, u32 mode)
{
	return config | SELECT_ENABLE | (mode & RPMU_MODE_USER ? SELECT_USER : 0) |
	       (mode & RPMU_MODE_KERNEL ? SELECT_KERNEL : 0);
}

/* Returns the flags for a core whose general @counters do not count its event for @cycles. */
static inline u32 x86_self_test(u64 counters, u64 cycles)
{
	if (rawpmu_counters_move(counters, x86_select(cycles, RPMU_MODE_USER | RPMU_MODE_KERNEL)))
		return 0;
	return RPMU_CORE_EVENTS_FROZEN | RPMU_CORE_CYCLES_FROZEN;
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
