/* SPDX-License-Identifier: MIT */
/*
 * Unguarded reads of one register, for counters set up with `rawpmu program`.
 *
 * Nothing is checked. The registers must be open (`rawpmu access read` or `all`) or the read
 * raises SIGILL or SIGSEGV. Each CPU has its own counts, which include every task on it and wrap
 * at the counter's width: pin the thread, and subtract in that width. Needs no library.
 */
#ifndef RAWPMU_BARE_H
#define RAWPMU_BARE_H

#include <rawpmu/read.h>

#ifdef __x86_64__

typedef uint64_t rawpmu_bare_t;

RAWPMU_INLINE rawpmu_bare_t rawpmu_bare_(uint32_t reg)
{
	uint64_t low, high;

	__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(reg) : "memory");
	return high << 32 | low;
}

#else

#define RAWPMU_CYCLE_REGISTER 31

#ifdef __aarch64__
typedef uint64_t rawpmu_bare_t;
#define RAWPMU_BARE_CYCLES_ "mrs %0, pmccntr_el0"
#define RAWPMU_BARE_EVENT_ "mrs %0, s3_3_c14_c%c1_%c2"
#else
typedef uint32_t rawpmu_bare_t;
#define RAWPMU_BARE_CYCLES_ "mrc p15, 0, %0, c9, c13, 0"
#define RAWPMU_BARE_EVENT_ "mrc p15, 0, %0, c14, c%c1, %c2"
#endif

/**
 * rawpmu_bare_cycles() - read Arm's cycle counter, in one instruction
 *
 * It runs whenever the registers are open, without `rawpmu program`.
 *
 * Return: this CPU's cycles: 64 bits in a 64-bit program, else 32.
 */
RAWPMU_INLINE rawpmu_bare_t rawpmu_bare_cycles(void)
{
	rawpmu_bare_t value;

	__asm__ __volatile__(RAWPMU_BARE_CYCLES_ : "=r"(value) : : "memory");
	return value;
}

#if __ARM_ARCH >= 8

/* clang-format off */
#define RAWPMU_BARE_CASE_(n) \
	case n: \
		__asm__ __volatile__(RAWPMU_BARE_EVENT_ \
				     : "=r"(value) : "i"(8 + (n) / 8), "i"((n) % 8) : "memory"); \
		return value;
#define RAWPMU_BARE_CASES_(n) \
	RAWPMU_BARE_CASE_(n) RAWPMU_BARE_CASE_((n) + 1) RAWPMU_BARE_CASE_((n) + 2) \
	RAWPMU_BARE_CASE_((n) + 3) RAWPMU_BARE_CASE_((n) + 4)

/* The register is part of the instruction, so a constant leaves just that one. */
RAWPMU_INLINE rawpmu_bare_t rawpmu_bare_(uint32_t reg)
{
	rawpmu_bare_t value;

	switch (reg) {
	RAWPMU_BARE_CASES_(0) RAWPMU_BARE_CASES_(5) RAWPMU_BARE_CASES_(10)
	RAWPMU_BARE_CASES_(15) RAWPMU_BARE_CASES_(20) RAWPMU_BARE_CASES_(25)
	RAWPMU_BARE_CASE_(30)
	default:
		return rawpmu_bare_cycles();
	}
}
/* clang-format on */

#else

RAWPMU_INLINE rawpmu_bare_t rawpmu_bare_(uint32_t reg)
{
	uint32_t value, selected;

	if (reg == RAWPMU_CYCLE_REGISTER)
		return rawpmu_bare_cycles();
	/* The kernel does not save PMSELR, so another task may change it under us. */
	do {
		__asm__ __volatile__("mcr p15, 0, %0, c9, c12, 5" : : "r"(reg));
		rawpmu_fence_();
		__asm__ __volatile__("mrc p15, 0, %0, c9, c13, 2\n\tmrc p15, 0, %1, c9, c12, 5"
				     : "=r"(value), "=r"(selected)
				     :
				     : "memory");
	} while (__builtin_expect(selected != reg, 0));
	return value;
}

#endif /* __ARM_ARCH */
#endif /* __x86_64__ */

/**
 * rawpmu_bare_read() - read one counter register
 * @reg: the register that `rawpmu program` printed; a constant is cheapest
 *
 * Return: this CPU's count. Take differences as uint32_t on Arm, and modulo 2^48 on x86.
 */
RAWPMU_INLINE rawpmu_bare_t rawpmu_bare_read(uint32_t reg)
{
	return rawpmu_bare_(reg);
}

#endif
