/* SPDX-License-Identifier: MIT */
/*
 * The names that register-level Arm programs have long used, for 32-bit and 64-bit programs.
 *
 * They write the registers, so they need `rawpmu access all`; PMUSERENR reads 0 until then. They
 * act on the current CPU, so pin the thread. A register or counter that this core lacks reads 0
 * and ignores writes. Needs no library.
 */
#ifndef RAWPMU_ARMPMU_H
#define RAWPMU_ARMPMU_H

#if !defined(__arm__) && !defined(__aarch64__)
#error "<rawpmu/armpmu.h> is for Arm; use <rawpmu.h>"
#endif

/* Such programs count on their PMU header for these. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include <rawpmu/armpmu-events.h>
#include <rawpmu/armpmu-registers.h>

#define MRC_PMU(variable, name) ((void)((variable) = rawpmu_get_##name##_()))
#define MCR_PMU(value, name) rawpmu_put_##name##_(value)

#define RAWPMU_PMCR_ENABLE_ 0x01u
#define RAWPMU_PMCR_ZERO_EVENTS_ 0x02u
#define RAWPMU_PMCR_ZERO_CYCLES_ 0x04u
#define RAWPMU_PMCR_DIVIDE_ 0x08u
#define RAWPMU_PMCR_LONG_CYCLES_ 0x40u
#define RAWPMU_CYCLES_BIT_ 0x80000000u

RAWPMU_INLINE void rawpmu_change_pmcr_(uint32_t clear, uint32_t set)
{
	rawpmu_put_PMCR_((rawpmu_get_PMCR_() & ~clear) | set);
}

RAWPMU_INLINE unsigned int getPMN(void)
{
	return rawpmu_event_counters_();
}

RAWPMU_INLINE uint32_t rawpmu_counter_bit_(unsigned int counter)
{
	return counter < getPMN() ? 1u << counter : 0;
}

RAWPMU_INLINE void enable_pmu(void)
{
	rawpmu_change_pmcr_(0, RAWPMU_PMCR_ENABLE_);
}

RAWPMU_INLINE void disable_pmu(void)
{
	rawpmu_change_pmcr_(RAWPMU_PMCR_ENABLE_, 0);
}

RAWPMU_INLINE void enable_ccnt(void)
{
	rawpmu_put_PMCNTENSET_(RAWPMU_CYCLES_BIT_);
}

RAWPMU_INLINE void disable_ccnt(void)
{
	rawpmu_put_PMCNTENCLR_(RAWPMU_CYCLES_BIT_);
}

RAWPMU_INLINE unsigned int read_ccnt(void)
{
	return rawpmu_get_PMCCNTR_();
}

RAWPMU_INLINE void reset_ccnt(void)
{
	rawpmu_change_pmcr_(0, RAWPMU_PMCR_ZERO_CYCLES_);
}

/* ARMv8 ignores the divider while the cycle counter overflows at 64 bits. */
RAWPMU_INLINE void ccnt_divider(int by_64)
{
	if (by_64)
		rawpmu_change_pmcr_(RAWPMU_PMCR_LONG_CYCLES_, RAWPMU_PMCR_DIVIDE_);
	else
		rawpmu_change_pmcr_(RAWPMU_PMCR_DIVIDE_, 0);
}

RAWPMU_INLINE void set_pmn(uint32_t counter, uint32_t event)
{
	if (counter >= getPMN())
		return;
	rawpmu_put_PMSELR_(counter);
	rawpmu_raw_put_PMXEVTYPER_(event);
}

RAWPMU_INLINE void pmn_config(unsigned int counter, unsigned int event)
{
	set_pmn(counter, event);
}

RAWPMU_INLINE uint32_t read_pmn(uint32_t counter)
{
	uint32_t count;

	if (counter >= getPMN())
		return 0;
	/* The kernel does not save PMSELR, so another task may change it under us. */
	do {
		rawpmu_put_PMSELR_(counter);
		count = rawpmu_raw_get_PMXEVCNTR_();
	} while (rawpmu_get_PMSELR_() != counter);
	return count;
}

RAWPMU_INLINE void reset_pmn(void)
{
	rawpmu_change_pmcr_(0, RAWPMU_PMCR_ZERO_EVENTS_);
}

RAWPMU_INLINE unsigned int read_flags(void)
{
	return rawpmu_get_PMOVSR_();
}

RAWPMU_INLINE void write_flags(unsigned int to_clear)
{
	rawpmu_put_PMOVSR_(to_clear);
}

RAWPMU_INLINE void pmu_software_increment(unsigned int counter)
{
	rawpmu_put_PMSWINC_(rawpmu_counter_bit_(counter));
}

/* With no argument these switch the whole PMU, and with one, that counter. */
#define enable_pmn(...) rawpmu_switch_(1, RAWPMU_OR_ALL_(__VA_ARGS__))
#define disable_pmn(...) rawpmu_switch_(0, RAWPMU_OR_ALL_(__VA_ARGS__))
#define RAWPMU_OR_ALL_(...) sizeof(#__VA_ARGS__) == 1, __VA_ARGS__ + 0 /* NOLINT: may be empty */

RAWPMU_INLINE void rawpmu_switch_(int on, int all, unsigned int counter)
{
	if (all)
		rawpmu_change_pmcr_(RAWPMU_PMCR_ENABLE_, on ? RAWPMU_PMCR_ENABLE_ : 0);
	else if (on)
		rawpmu_put_PMCNTENSET_(rawpmu_counter_bit_(counter));
	else
		rawpmu_put_PMCNTENCLR_(rawpmu_counter_bit_(counter));
}

RAWPMU_INLINE int rawpmu_current_cpu_(void)
{
	unsigned int cpu;

	return rawpmu_syscall_(SYS_getcpu, &cpu, 0L, 0L) ? -1 : (int)cpu;
}

/* With its two arguments, getcpu() is still the C library's. */
#define getcpu(...) RAWPMU_THIRD_(__VA_ARGS__, getcpu, rawpmu_current_cpu_, )(__VA_ARGS__)
#define RAWPMU_THIRD_(first, second, third, ...) third

RAWPMU_INLINE void setaff(int cpu)
{
	unsigned long cpus[1024 / (8 * sizeof(long))] = { 0 };

	if (cpu < 0 || cpu >= 1024)
		return;
	cpus[cpu / (8 * sizeof(long))] = 1ul << cpu % (8 * sizeof(long));
	rawpmu_syscall_(SYS_sched_setaffinity, 0L, sizeof(cpus), cpus);
}

#endif
