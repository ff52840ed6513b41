/* SPDX-License-Identifier: GPL-2.0-only */
/* What the harness spends on a sample, by a counter that its function reads. */
#ifndef SELFTESTS_BUDGET_SAMPLES_H
#define SELFTESTS_BUDGET_SAMPLES_H

#include <rawpmu/harness.h>

#include "reads.h"

#define LAPS 1000

/*
 * It counts both modes, so that a system call would show. On 32-bit Arm, to read an event counter
 * would take the harness off its usual path. The emulator's cycles are instructions.
 */
#ifdef __arm__
#define LAP_METER "cycles:uk"
#else
#define LAP_METER "instructions:uk"
#endif

struct laps {
	const struct rawpmu_counter *meter;
	unsigned int count;
	uint64_t at[LAPS];
};

static __attribute__((noinline, unused)) void note_lap(void *arg)
{
	struct laps *laps = arg;

	laps->at[laps->count++ % LAPS] = rawpmu_read(laps->meter);
}

static inline int by_size(const void *left, const void *right)
{
	return (*(const uint64_t *)left > *(const uint64_t *)right) -
	       (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* Nine laps in ten take no more than this. */
static inline uint64_t usual_lap(struct laps *laps)
{
	for (int i = 0; i < LAPS - 1; i++)
		laps->at[i] = laps->at[i + 1] - laps->at[i];
	qsort(laps->at, LAPS - 1, sizeof(*laps->at), by_size);
	return laps->at[LAPS * 9 / 10];
}

/* From one call to the next, less the function itself; or 0. The options have their time limit. */
static inline uint64_t cost_of_sample(const struct rawpmu_set *meter, const char *events,
				      const char *backend)
{
	const struct rawpmu_options set = { sizeof(set), backend };
	const struct rawpmu_harness_options options = { sizeof(options), .set = &set };
	static struct laps laps;
	struct rawpmu_results *results;
	uint64_t with_harness;

	laps = (struct laps){ rawpmu_counter(meter, 0) };
	if (rawpmu_measure(&results, events, note_lap, &laps, &options))
		return 0;
	with_harness = usual_lap(&laps);
	rawpmu_results_free(results);

	laps.count = 0;
#pragma GCC unroll 20
	for (int i = 0; i < LAPS; i++)
		note_lap(&laps);
	return with_harness - usual_lap(&laps);
}

#endif
