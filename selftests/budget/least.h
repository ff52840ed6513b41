/* SPDX-License-Identifier: GPL-2.0-only */
/* What a read costs: the least that its own counter advances between two reads in a row. */
#ifndef SELFTESTS_BUDGET_LEAST_H
#define SELFTESTS_BUDGET_LEAST_H

#define PAIRS 500

/* The empty statement makes the compiler finish the first read before it begins the second. */
#define LEAST_BETWEEN(read)                                      \
	({                                                       \
		__typeof__(read) least = -1;                     \
                                                                 \
		for (int pair = 0; pair < PAIRS; pair++) {       \
			__typeof__(read) first = (read), second; \
                                                                 \
			asm volatile("" : "+r"(first));          \
			second = (read);                         \
			asm volatile("" : "+r"(second));         \
			if (second - first < least)              \
				least = second - first;          \
		}                                                \
		least;                                           \
	})

#endif
