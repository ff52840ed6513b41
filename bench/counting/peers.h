/* SPDX-License-Identifier: GPL-2.0-only */
/* Other ways to read a counter. Each returns what a read costs, or 0 where it does not work. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <stdint.h>

/* What the cost is counted in. */
struct unit {
	const char *rawpmu, *papi;
	uint64_t perf;
};

uint64_t cost_of_system_call(const struct unit *unit);
uint64_t cost_of_libperf(const struct unit *unit);
uint64_t cost_of_papi(const struct unit *unit, int events);

#endif
