// SPDX-License-Identifier: GPL-2.0-only
/* The harness's handling of samples, on a made-up counter and scheduler. */
#include <errno.h>
#include <rawpmu/harness.h>
#include <sched.h>
#include <sys/resource.h>

#include "need.h"

#define READ_COST 17

static uint64_t counter;
static long switches;
static int moves, calls;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
uint64_t __wrap_rawpmu_read_slow(const struct rawpmu_counter *handle)
{
	return counter += READ_COST;
}

int __wrap_getrusage(int who, struct rusage *usage)
{
	*usage = (struct rusage){ .ru_nivcsw = switches };
	return 0;
}

int __real_sched_getcpu(void);
int __wrap_sched_getcpu(void)
{
	return __real_sched_getcpu() + moves;
}
/* NOLINTEND(bugprone-reserved-identifier) */

FIXTURE(pass)
{
	struct rawpmu_results *results;
	struct rawpmu_harness_options options;
};

FIXTURE_SETUP(pass)
{
	self->options = (struct rawpmu_harness_options){ sizeof(self->options), .samples = 1000 };
}

FIXTURE_TEARDOWN(pass)
{
	rawpmu_results_free(self->results);
}

static const struct rawpmu_result *measure(FIXTURE_DATA(pass) * self, void (*function)(void *))
{
	if (rawpmu_measure(&self->results, "duration_time", function, NULL, &self->options))
		return NULL;
	return rawpmu_results_at(self->results, 0);
}

static void reset_once(void *arg)
{
	counter = ++calls == 500 ? 0 : counter + 100;
}

TEST_F(pass, a_reset_drops_its_sample)
{
	const struct rawpmu_result *row = measure(self, reset_once);

	ASSERT_NE(NULL, row);
	EXPECT_EQ(1, row->nr_dropped);
	ASSERT_EQ(1000, row->nr_samples);
	for (size_t i = 0; i < row->nr_samples; i++)
		ASSERT_EQ(100, row->samples[i]);
	EXPECT_TRUE(row->value == 100 && row->min == 100 && row->spread == 0);
}

static void get_disturbed(void *arg)
{
	calls++;
	switches += calls == 300;
	moves += calls == 400;
	counter += calls == 300 || calls == 400 ? 1 : 100;
}

TEST_F(pass, a_switch_and_a_migration_drop_theirs)
{
	const struct rawpmu_result *row = measure(self, get_disturbed);

	ASSERT_NE(NULL, row);
	EXPECT_EQ(2, row->nr_dropped);
	EXPECT_TRUE(row->min == 100);
}

static void always_switch(void *arg)
{
	calls++;
	switches++;
}

TEST_F(pass, with_no_clean_sample_nothing_is_counted)
{
	const struct rawpmu_result *row = measure(self, always_switch);

	ASSERT_NE(NULL, row);
	EXPECT_EQ(RAWPMU_NOT_COUNTED, row->quality);
	EXPECT_NE(NULL, strstr(row->reason, "context switch"));
	EXPECT_EQ(100 + 3000, calls);
}

static void vary(void *arg)
{
	static const uint64_t costs[] = { 99999, 99999, 120, 100, 1000000, 110, 90 };

	counter += costs[calls++];
}

static void costly_preparation(void *arg)
{
	counter += 5000;
}

TEST_F(pass, statistics_ignore_warm_up_preparation_and_outliers)
{
	const struct rawpmu_result *row;

	self->options.warmup = 2;
	self->options.samples = 5;
	self->options.operations = 10;
	self->options.prepare = costly_preparation;
	row = measure(self, vary);
	ASSERT_NE(NULL, row);
	EXPECT_EQ(110, row->count);
	EXPECT_TRUE(row->value == 11 && row->median == 11 && row->min == 9);
	EXPECT_TRUE(row->spread > 1.48 && row->spread < 1.49);
	EXPECT_EQ(1000000, row->samples[2]);
}

/* The sanitizer's count of all that was ever allocated is not public, but it takes hooks. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
					      void (*)(const volatile void *));

static size_t allocations, allocations_at_first_call, allocations_at_last_call;

static void count_allocation(const volatile void *memory, size_t size)
{
	allocations++;
}

static void ignore_free(const volatile void *memory)
{
}

static void watch_allocations(void *arg)
{
	if (!calls++)
		allocations_at_first_call = allocations;
	allocations_at_last_call = allocations;
}

TEST_F(pass, nothing_is_allocated_while_measuring)
{
	__sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_free);
	ASSERT_NE(NULL, measure(self, watch_allocations));
	EXPECT_GT(allocations_at_first_call, 0);
	EXPECT_EQ(allocations_at_first_call, allocations_at_last_call);
}

static void count_cpus(void *arg)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	counter += CPU_COUNT(&cpus);
}

TEST_F(pass, the_thread_is_pinned_and_then_freed)
{
	cpu_set_t before, after;

	sched_getaffinity(0, sizeof(before), &before);
	EXPECT_EQ(1, measure(self, count_cpus)->count);
	sched_getaffinity(0, sizeof(after), &after);
	EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

TEST_F(pass, bad_options_are_refused_before_any_call)
{
	self->options.cpus = "1023";
	EXPECT_EQ(NULL, measure(self, always_switch));
	EXPECT_NE(NULL, strstr(rawpmu_last_error(), "CPU 1023"));
	self->options.cpus = NULL;
	self->options.samples = RAWPMU_MAX_SAMPLES + 1;
	EXPECT_EQ(NULL, measure(self, always_switch));
	EXPECT_NE(NULL, strstr(rawpmu_last_error(), "limit is 1000000"));
	EXPECT_EQ(-EINVAL, rawpmu_measure(&self->results, NULL, NULL, NULL, NULL));
	EXPECT_EQ(0, calls);
}

TEST_HARNESS_MAIN
