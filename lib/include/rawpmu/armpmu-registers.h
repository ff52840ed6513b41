/* SPDX-License-Identifier: MIT */
/* The registers behind <rawpmu/armpmu.h>. Nothing here is for programs to call. */
#ifndef RAWPMU_ARMPMU_REGISTERS_H
#define RAWPMU_ARMPMU_REGISTERS_H

#include <errno.h>
#include <rawpmu/read.h>
#include <sys/syscall.h>

/* Strict C does not declare it. */
extern long rawpmu_syscall_(long number, ...) __asm__("syscall");

/* clang-format off */
#ifdef __aarch64__
#define RAWPMU_MRS_(cp15, name) "mrs %0, " name
#define RAWPMU_MSR_(cp15, name) "msr " name ", %0"
#else
#define RAWPMU_MRS_(cp15, name) "mrc p15, 0, %0, c9, " cp15
#define RAWPMU_MSR_(cp15, name) "mcr p15, 0, %0, c9, " cp15
#endif

#define RAWPMU_GET_(function, cp15, name) \
	RAWPMU_INLINE uint32_t function(void) \
	{ \
		unsigned long value; \
		__asm__ __volatile__(RAWPMU_MRS_(cp15, name) : "=r"(value) : : "memory"); \
		return (uint32_t)value; \
	}
#define RAWPMU_PUT_(function, cp15, name) \
	RAWPMU_INLINE void function(uint32_t value) \
	{ \
		__asm__ __volatile__(RAWPMU_MSR_(cp15, name) : : "r"((unsigned long)value) : "memory"); \
		rawpmu_fence_(); \
	}
#define RAWPMU_BOTH_(prefix, legacy, cp15, name) \
	RAWPMU_GET_(prefix##get_##legacy##_, cp15, name) \
	RAWPMU_PUT_(prefix##put_##legacy##_, cp15, name)
#define RAWPMU_NO_GET_(legacy) RAWPMU_INLINE uint32_t rawpmu_get_##legacy##_(void) { return 0; }
#define RAWPMU_NO_PUT_(legacy) \
	RAWPMU_INLINE void rawpmu_put_##legacy##_(uint32_t value) { (void)value; }

/* Every PMU has these. */
RAWPMU_BOTH_(rawpmu_, PMCR, "c12, 0", "pmcr_el0")
RAWPMU_BOTH_(rawpmu_, PMCNTENSET, "c12, 1", "pmcntenset_el0")
RAWPMU_BOTH_(rawpmu_, PMCNTENCLR, "c12, 2", "pmcntenclr_el0")
RAWPMU_BOTH_(rawpmu_, PMOVSR, "c12, 3", "pmovsclr_el0")
RAWPMU_PUT_(rawpmu_put_PMSWINC_, "c12, 4", "pmswinc_el0")
RAWPMU_BOTH_(rawpmu_, PMSELR, "c12, 5", "pmselr_el0")
RAWPMU_BOTH_(rawpmu_, PMCCNTR, "c13, 0", "pmccntr_el0")

/* These need a guard. */
RAWPMU_GET_(rawpmu_raw_get_PMCEID0_, "c12, 6", "pmceid0_el0")
RAWPMU_GET_(rawpmu_raw_get_PMCEID1_, "c12, 7", "pmceid1_el0")
RAWPMU_BOTH_(rawpmu_raw_, PMXEVTYPER, "c13, 1", "pmxevtyper_el0")
RAWPMU_BOTH_(rawpmu_raw_, PMXEVCNTR, "c13, 2", "pmxevcntr_el0")
RAWPMU_GET_(rawpmu_raw_get_PMUSERENR_, "c14, 0", "pmuserenr_el0")
RAWPMU_BOTH_(rawpmu_raw_, PMOVSSET, "c14, 3", "pmovsset_el0")

/* And these would always trap. */
RAWPMU_NO_GET_(PMSWINC) RAWPMU_NO_GET_(PMINTENSET) RAWPMU_NO_GET_(PMINTENCLR)
RAWPMU_NO_PUT_(PMINTENSET) RAWPMU_NO_PUT_(PMINTENCLR) RAWPMU_NO_PUT_(PMUSERENR)
RAWPMU_NO_PUT_(PMCEID0) RAWPMU_NO_PUT_(PMCEID1)
	/* clang-format on */

	/*
 * No ID register that user mode can read tells, so a child tries it, once. The child sends no
 * SIGCHLD, dumps no core, and runs none of the program's handlers.
 */
	static __attribute__((__unused__)) int rawpmu_can_read_(uint32_t (*get)(void), int *known)
{
	const long block = 0, set_dumpable = 4, wait_for_clones = 0x40000000;
	const uint64_t every_signal = UINT64_MAX;
	int status = -1, saved_errno = errno;
	long child;

	if (__atomic_load_n(known, __ATOMIC_RELAXED))
		return __atomic_load_n(known, __ATOMIC_RELAXED) > 0;
	child = rawpmu_syscall_(SYS_clone, 0L, 0L, 0L, 0L, 0L);
	if (!child) {
		rawpmu_syscall_(SYS_rt_sigprocmask, block, &every_signal, 0L, sizeof(every_signal));
		rawpmu_syscall_(SYS_prctl, set_dumpable, 0L, 0L, 0L, 0L);
		get();
		rawpmu_syscall_(SYS_exit, 0L);
	}
	while (child > 0 && rawpmu_syscall_(SYS_wait4, child, &status, wait_for_clones, 0L) < 0 &&
	       errno == EINTR)
		;
	errno = saved_errno;
	if (child > 0)
		__atomic_store_n(known, status ? -1 : 1, __ATOMIC_RELAXED);
	return !status;
}

/* ARMv8 can open the registers for reading only, which is no use to these programs. */
RAWPMU_INLINE uint32_t rawpmu_get_PMUSERENR_(void)
{
	static int known;
	uint32_t bits = rawpmu_can_read_(rawpmu_raw_get_PMUSERENR_, &known) ?
				rawpmu_raw_get_PMUSERENR_() :
				0;

	return bits & 1 ? bits : 0;
}

RAWPMU_INLINE int rawpmu_has_PMCEID_(void)
{
	static int known;

	return rawpmu_get_PMUSERENR_() && rawpmu_can_read_(rawpmu_raw_get_PMCEID0_, &known);
}

RAWPMU_INLINE uint32_t rawpmu_get_PMCEID0_(void)
{
	return rawpmu_has_PMCEID_() ? rawpmu_raw_get_PMCEID0_() : 0;
}

RAWPMU_INLINE uint32_t rawpmu_get_PMCEID1_(void)
{
	return rawpmu_has_PMCEID_() ? rawpmu_raw_get_PMCEID1_() : 0;
}

RAWPMU_INLINE int rawpmu_has_PMOVSSET_(void)
{
	static int known;

	return rawpmu_get_PMUSERENR_() && rawpmu_can_read_(rawpmu_raw_get_PMOVSSET_, &known);
}

RAWPMU_INLINE uint32_t rawpmu_get_PMOVSSET_(void)
{
	return rawpmu_has_PMOVSSET_() ? rawpmu_raw_get_PMOVSSET_() : 0;
}

RAWPMU_INLINE void rawpmu_put_PMOVSSET_(uint32_t value)
{
	if (rawpmu_has_PMOVSSET_())
		rawpmu_raw_put_PMOVSSET_(value);
}

RAWPMU_INLINE unsigned int rawpmu_event_counters_(void)
{
	return rawpmu_get_PMCR_() >> 11 & 0x1f;
}

RAWPMU_INLINE int rawpmu_selects_counter_(void)
{
	return rawpmu_get_PMSELR_() < rawpmu_event_counters_();
}

/* Selecting 31 reaches the cycle counter's filter. */
RAWPMU_INLINE int rawpmu_selects_type_(void)
{
	return rawpmu_selects_counter_() || rawpmu_get_PMSELR_() == 31;
}

RAWPMU_INLINE uint32_t rawpmu_get_PMXEVTYPER_(void)
{
	return rawpmu_selects_type_() ? rawpmu_raw_get_PMXEVTYPER_() : 0;
}

RAWPMU_INLINE void rawpmu_put_PMXEVTYPER_(uint32_t value)
{
	if (rawpmu_selects_type_())
		rawpmu_raw_put_PMXEVTYPER_(value);
}

RAWPMU_INLINE uint32_t rawpmu_get_PMXEVCNTR_(void)
{
	return rawpmu_selects_counter_() ? rawpmu_raw_get_PMXEVCNTR_() : 0;
}

RAWPMU_INLINE void rawpmu_put_PMXEVCNTR_(uint32_t value)
{
	if (rawpmu_selects_counter_())
		rawpmu_raw_put_PMXEVCNTR_(value);
}

#endif
