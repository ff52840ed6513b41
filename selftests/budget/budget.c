// SPDX-License-Identifier: GPL-2.0-only
/* The most instructions that a read or a context switch may take. bench/ prints the figures. */
#include <inttypes.h>

#include "need.h"
#include "switches.h"

#if defined(__x86_64__)
enum {
	READ = 16,
	READ_FOUR = 56,
	PERF_READ = 16,
	BARE_READ = 5
};
#elif defined(__aarch64__)
enum {
	READ = 16,
	READ_FOUR = 56,
	PERF_READ = 36,
	BARE_READ = 1
};
#else
enum {
	READ = 24,
	READ_FOUR = 96,
	PERF_READ = 0,
	BARE_READ = 1
};
#endif

#define ONE "instructions:uk"
#define FOUR ONE "," ONE "," ONE "," ONE
#define INSMOD "insmod $RAWPMU_MODULES/rawpmu.ko"

/* A counter that stands still would meet any budget. */
#define EXPECT_WITHIN(budget, measured)                   \
	do {                                              \
		uint64_t cost = (measured);               \
                                                          \
		TH_LOG("%" PRIu64 " instructions", cost); \
		EXPECT_LT(0, cost);                       \
		EXPECT_GE(budget, cost);                  \
	} while (0)

FIXTURE(budget)
{
	struct rawpmu_set *set;
};

FIXTURE_SETUP(budget)
{
	NEED("pmu");
	NEED("exact");
	ASSERT_EQ(0, system(INSMOD));
}

FIXTURE_TEARDOWN(budget)
{
	rawpmu_close(self->set);
	EXPECT_EQ(0, system("rmmod rawpmu"));
}

#define START(events, backend)                        \
	do {                                          \
		self->set = started(events, backend); \
		ASSERT_NE(NULL, self->set)            \
		TH_LOG("%s", rawpmu_last_error());    \
	} while (0)

TEST_F(budget, read)
{
	NEED("tracepoints");
	START(ONE, "direct");
	EXPECT_WITHIN(READ, cost_of_read(self->set));
}

TEST_F(budget, read_all)
{
	NEED("tracepoints");
	START(FOUR, "direct");
	EXPECT_WITHIN(READ_FOUR, cost_of_read_all(self->set));
}

TEST_F(budget, read_through_perf)
{
	NEED("perf-reads");
	NEED("no-compat");
	if (has_feature("arm"))
		ASSERT_EQ(0, system("echo 1 >/proc/sys/kernel/perf_user_access"));
	START(ONE, "perf");
	EXPECT_WITHIN(PERF_READ, cost_of_read(self->set));
}

TEST_F(budget, bare_read)
{
	uint32_t reg;

	ASSERT_EQ(0, rawpmu_set_access(RAWPMU_ACCESS_ALL));
#ifdef __arm__
	/* The budget is for the cycle counter, which on an emulator ticks once an instruction. */
	NEED("emulated");
	reg = RAWPMU_CYCLE_REGISTER;
#else
	ASSERT_EQ(0, rawpmu_program(ONE, NULL, 0, note_register, &reg));
#endif
	EXPECT_WITHIN(BARE_READ, cost_of_bare_read(reg));
}

/* The clock also counts the timer's interrupts, which fall differently each time. */
#define SLACK 4

#define NEED_INSTRUCTION_CLOCK()     \
	do {                         \
		NEED("emulated");    \
		NEED("no-smp");      \
		NEED("no-compat");   \
		NEED("tracepoints"); \
	} while (0)

TEST_F(budget, switch_costs_nothing_without_a_set)
{
	uint64_t loaded;

	NEED_INSTRUCTION_CLOCK();
	START(ONE, "direct");
	rawpmu_close(self->set);
	self->set = NULL;
	loaded = cost_of_switch(2, NULL, NULL);
	ASSERT_EQ(0, system("rmmod rawpmu"));
	EXPECT_WITHIN(cost_of_switch(2, NULL, NULL) + SLACK, loaded);
	ASSERT_EQ(0, system(INSMOD));
}

static uint64_t added_to_switch(int threads)
{
	return cost_of_switch(threads, ONE, "direct") - cost_of_switch(threads, NULL, NULL);
}

TEST_F(budget, switch_costs_the_same_among_many_threads)
{
	uint64_t among_two;

	NEED_INSTRUCTION_CLOCK();
	among_two = added_to_switch(2);
	EXPECT_WITHIN(among_two + among_two / 10, added_to_switch(100));
}

TEST_HARNESS_MAIN
