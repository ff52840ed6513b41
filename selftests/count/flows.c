// SPDX-License-Identifier: GPL-2.0-only
/* Starting, stopping, resetting and resuming a group, in each mode and on each back end. */
#include "counting.h"

#define TURNS 50000
#define CALLS 100

FIXTURE(flow)
{
	struct rawpmu_set *set;
};

FIXTURE_VARIANT(flow)
{
	const char *backend, *mode;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(flow, direct_user) { "direct", "u" };
FIXTURE_VARIANT_ADD(flow, direct_kernel) { "direct", "k" };
FIXTURE_VARIANT_ADD(flow, direct_both) { "direct", "uk" };
FIXTURE_VARIANT_ADD(flow, perf_user) { "perf", "u" };
FIXTURE_VARIANT_ADD(flow, perf_kernel) { "perf", "k" };
FIXTURE_VARIANT_ADD(flow, perf_both) { "perf", "uk" };
/* clang-format on */

static void work(void)
{
	spin(TURNS);
	for (int i = 0; i < CALLS; i++)
		syscall(SYS_getppid);
}

FIXTURE_SETUP(flow)
{
	char events[64];

	NEED_BACKEND(variant->backend);
	if (strchr(variant->mode, 'k'))
		NEED("privileged");
	snprintf(events, sizeof(events), "{%s,cycles}:%s", work_event(), variant->mode);
	ASSERT_OK(rawpmu_open(&self->set, events, NULL));
	work();
}

FIXTURE_TEARDOWN(flow)
{
	rawpmu_close(self->set);
}

static uint64_t run_once(struct rawpmu_set *set)
{
	rawpmu_start(set);
	work();
	rawpmu_stop(set);
	return value_of(set, 0);
}

static int by_value(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* A read by system call varies by a few kernel instructions, and now and then takes a short cut. */
static uint64_t floor_of(const struct rawpmu_set *set, unsigned long turns)
{
	uint64_t counts[31];

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = least_spin(rawpmu_counter(set, 0), turns);
	qsort(counts, ARRAY_SIZE(counts), sizeof(*counts), by_value);
	return counts[ARRAY_SIZE(counts) / 2];
}

/* One set goes through all six, as opening one is slow under emulation. */
TEST_F(flow, six_ways)
{
	const uint32_t mode = (strchr(variant->mode, 'u') ? RAWPMU_USER : 0) |
			      (strchr(variant->mode, 'k') ? RAWPMU_KERNEL : 0);
	const bool exact = has_feature("exact");
	const uint64_t user = mode & RAWPMU_USER && exact ? TURNS * SPIN_INSTRUCTIONS : 1;
	const uint64_t least = user + (mode & RAWPMU_KERNEL && exact ? CALLS * 20 : 0);
	const uint64_t most = mode == RAWPMU_USER && exact ? user + user / 20 : UINT32_MAX;
	struct rawpmu_set *set = self->set;
	uint64_t first, values[2];

	/* Start, stop, read. */
	EXPECT_EQ(0, value_of(set, 0));
	first = run_once(set);
	EXPECT_WITHIN(least, most, first);
	EXPECT_EQ(mode, count_of(set, 0).mode);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 1).quality);

	/* Work after a stop is not counted. */
	work();
	ASSERT_OK(rawpmu_read_all(set, values));
	EXPECT_EQ(first, values[0]);
	EXPECT_EQ(count_of(set, 1).value, values[1]);

	/* A restart accumulates. */
	EXPECT_WITHIN(least, most, run_once(set) - first);

	/* A reset gives zero. */
	ASSERT_OK(rawpmu_reset(set) || rawpmu_read_all(set, values));
	EXPECT_EQ(0, values[0] | values[1] | count_of(set, 0).time_enabled);

	/* Reads grow while it runs, and a second start does no harm. */
	ASSERT_OK(rawpmu_start(set));
	for (int i = 0; i < 3; i++) {
		uint64_t before = value_of(set, 0);

		ASSERT_OK(rawpmu_start(set));
		work();
		EXPECT_WITHIN(least, most, value_of(set, 0) - before);
	}

	/* A reset while it runs leaves it running. */
	ASSERT_OK(rawpmu_reset(set));
	work();
	EXPECT_WITHIN(least, most, value_of(set, 0));

	/* Kernel mode leaves the loop out. A count that is marked halfway takes longer to read. */
	if (exact && (has_feature("follows") || mode != (RAWPMU_USER | RAWPMU_KERNEL)))
		EXPECT_EQ(mode & RAWPMU_USER ? 1000 * SPIN_INSTRUCTIONS : 0,
			  floor_of(set, 1001) - floor_of(set, 1));
}

TEST_HARNESS_MAIN
