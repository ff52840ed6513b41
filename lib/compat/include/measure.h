/* SPDX-License-Identifier: MIT */
/* jevents' groups of four counters. Each thread has one active group at a time. */
#ifndef MEASURE_H
#define MEASURE_H 1

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define N_COUNTER 4

struct measure {
	char *name; /* NULL ends a group early */
	unsigned long long counter; /* as for rdpmc_open() */
	int ratio_to; /* the position of the count to show this one as a share of, or -1 */
	/* Gives what to show in place of total[index]; or NULL. */
	unsigned long long (*func)(struct measure *group, unsigned long long total[N_COUNTER],
				   int index);
};

#ifdef EVENT_MACROS
/* clang-format off */
#define EFUNC(event, base, shown) { (char *)#event, (event), (base), (shown) }
#define ETO(event, base) { (char *)#event, (event), (base), NULL }
#define ETO0(event) { (char *)#event, (event), 0, NULL }
#define E(event) { (char *)#event, (event), -1, NULL }
/* clang-format on */
#endif

/* Opens a group's counters, or exits. @group must last until it has been printed. */
void measure_group_init(struct measure *group, const char *name);

/* What lies between these two is added to the totals. */
void measure_group_start(void);
void measure_group_stop(void);

/* Closes the counters, and keeps the totals. */
void measure_group_finish(void);

/* Both are about the finished groups of all threads. */
void measure_print_all(FILE *out);
void measure_free_all(void);

#ifdef __cplusplus
}
#endif

#endif
