/* SPDX-License-Identifier: GPL-2.0-only */
/* The program has a main(), and a pmu_start() that it takes its caller's events for. */
extern const unsigned int perf_event[6];

void pmu_start(void);
