// SPDX-License-Identifier: GPL-2.0-only
/* Where perf has a PMU for each type of core, a thread reads whichever register is live. */
#include <rawpmu/harness.h>

#include "counting.h"

#define TURNS 100000

FIXTURE(hybrid)
{
	struct rawpmu_set *set;
};

FIXTURE_SETUP(hybrid)
{
	char events[32];

	NEED("hybrid");
	NEED("no-one-pmu");
	NEED("perf-reads");
	NEED("no-compat");
	NEED_BACKEND("perf");
	snprintf(events, sizeof(events), "%s,cycles", work_event());
	ASSERT_OK(start_set(&self->set, events, 0));
	ASSERT_STREQ("register", rawpmu_read_path(self->set, 0));
}

FIXTURE_TEARDOWN(hybrid)
{
	rawpmu_close(self->set);
}

/* The kernel's own sum, which rawpmu_get_count() asks for, is the judge. */
TEST_F(hybrid, a_read_has_the_counts_of_both_types)
{
	for (int i = 0; i < 20; i++) {
		uint64_t before, values[2];

		ASSERT_TRUE(pin(i % 2));
		spin(TURNS);
		if (i == 10)
			ASSERT_OK(rawpmu_reset(self->set));
		before = count_of(self->set, 1).value;
		ASSERT_OK(rawpmu_read_all(self->set, values));
		EXPECT_LE(before, values[1]);
		EXPECT_LE(values[1], value_of(self->set, 1));
		before = value_of(self->set, 1);
		EXPECT_LE(before, count_of(self->set, 1).value);
	}
}

/* With the descriptors closed, no system call could give a count. */
TEST_F(hybrid, reads_take_no_system_call_on_either_type)
{
	for (int fd = 3; fd < 64; fd++)
		close(fd);
	for (int i = 0; i < 4; i++) {
		uint64_t values[2];

		ASSERT_TRUE(pin(i % 2));
		EXPECT_TRUE(follows_work(self->set));
		EXPECT_EQ(0, rawpmu_read_all(self->set, values));
	}
}

static void *move_about(void *thread)
{
	for (int i = 0; i < 400; i++) {
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(i % 2, &cpus);
		sched_setaffinity((pid_t)(uintptr_t)thread, sizeof(cpus), &cpus);
		usleep(500);
	}
	return NULL;
}

TEST_F(hybrid, a_count_never_falls_while_the_thread_is_moved)
{
	uint64_t last = 0;
	pthread_t mover;
	long falls = 0;

	ASSERT_EQ(0, pthread_create(&mover, NULL, move_about, (void *)(uintptr_t)gettid()));
	while (pthread_tryjoin_np(mover, NULL)) {
		uint64_t value = value_of(self->set, 0);

		falls += value < last || value - last > UINT32_MAX / 2;
		last = value;
	}
	EXPECT_EQ(0, falls);
}

TEST_F(hybrid, a_read_costs_the_same_few_instructions_on_both)
{
	uint64_t costs[2];

	NEED("exact");
	for (int cpu = 0; cpu < 2; cpu++) {
		ASSERT_TRUE(pin(cpu));
		costs[cpu] = least_spin(rawpmu_counter(self->set, 0), 1) - SPIN_INSTRUCTIONS;
	}
	TH_LOG("%llu instructions", (unsigned long long)costs[0]);
	EXPECT_WITHIN(1, 80, costs[0]);
	EXPECT_EQ(costs[0], costs[1]);
}

static void spin_and_move(void *calls)
{
	spin(1000);
	pin((*(unsigned int *)calls)++ / 4 % 2);
}

TEST_F(hybrid, the_harness_sees_a_switch_on_either_type)
{
	struct rawpmu_harness_options options = { sizeof(options), .samples = 60, .cpus = "0,1" };
	struct rawpmu_results *results;
	unsigned int calls = 0;

	ASSERT_OK(rawpmu_measure(&results, "cycles", spin_and_move, &calls, &options));
	EXPECT_WITHIN(19, 40, rawpmu_results_at(results, 0)->nr_dropped);
	rawpmu_results_free(results);
}

TEST_HARNESS_MAIN
