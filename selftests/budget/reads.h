/* SPDX-License-Identifier: GPL-2.0-only */
/* What each of the library's reads costs, in the event that it reads. */
#ifndef SELFTESTS_BUDGET_READS_H
#define SELFTESTS_BUDGET_READS_H

#include "counting.h"
#include "least.h"

#define MEASURE static __attribute__((noinline, unused)) uint64_t

MEASURE cost_of_read(const struct rawpmu_set *set)
{
	const struct rawpmu_counter *counter = rawpmu_counter(set, 0);

	return LEAST_BETWEEN(rawpmu_read(counter));
}

MEASURE cost_of_ordered_read(const struct rawpmu_set *set)
{
	const struct rawpmu_counter *counter = rawpmu_counter(set, 0);

	return LEAST_BETWEEN(rawpmu_read_ordered(counter));
}

/* Of a set of at most four events. */
MEASURE cost_of_read_all(const struct rawpmu_set *set)
{
	uint64_t values[4];

	return LEAST_BETWEEN((rawpmu_read_all(set, values), values[0]));
}

MEASURE inside_empty_span(const struct rawpmu_set *set)
{
	const struct rawpmu_counter *counter = rawpmu_counter(set, rawpmu_size(set) - 1);
	uint64_t least = UINT64_MAX;

	for (int pair = 0; pair < PAIRS; pair++) {
		struct rawpmu_span span;
		uint64_t count;

		rawpmu_span_begin(&span, counter);
		count = rawpmu_span_end(&span);
		if (count < least)
			least = count;
	}
	return least;
}

#define BARE_CASE(reg) \
	case reg:      \
		return LEAST_BETWEEN(rawpmu_bare_read(reg))

/* A program names its register by a constant, so each that an event may get has its own code. */
MEASURE cost_of_bare_read(uint32_t reg)
{
	switch (reg) {
		BARE_CASE(0);
#ifdef __x86_64__
		BARE_CASE(0x40000000);
		BARE_CASE(0x40000001);
#else
		BARE_CASE(RAWPMU_CYCLE_REGISTER);
#endif
	default:
		return LEAST_BETWEEN(rawpmu_bare_read(reg));
	}
}

/* Return a started set, or NULL. */
static inline struct rawpmu_set *started(const char *events, const char *backend)
{
	struct rawpmu_options options = { .size = sizeof(options), .backend = backend };
	struct rawpmu_set *set;

	if (rawpmu_open(&set, events, &options))
		return NULL;
	if (!rawpmu_start(set))
		return set;
	rawpmu_close(set);
	return NULL;
}

#endif
