/* SPDX-License-Identifier: GPL-2.0-only */
/* Work of a known size. */
#ifndef SELFTESTS_SPIN_H
#define SELFTESTS_SPIN_H

#define SPIN_INSTRUCTIONS 2

/* Run SPIN_INSTRUCTIONS for each of @turns, which is at least 1. */
static inline void spin(unsigned long turns)
{
#ifdef __x86_64__
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc", "memory");
#else
	asm volatile("1: subs %0, %0, #1; bne 1b" : "+r"(turns) : : "cc", "memory");
#endif
}

#endif
