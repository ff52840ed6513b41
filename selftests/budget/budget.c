// SPDX-License-Identifier: GPL-2.0-only
/* The most instructions that a read, a marker, a sample or a switch may take. bench/ has the figures. */
#include "markers.h"
#include "samples.h"
#include "switches.h"

#if defined(__x86_64__)
enum {
	READ = 16,
	READ_FOUR = 56,
	PERF_READ = 16,
	REGION = 80,
	REGION_FOUR = 200,
	REGION_IDLE = 8,
	CALL = 120,
	SWITCH = 700,
	BARE_READ = 5
};
#elif defined(__aarch64__)
enum {
	READ = 16,
	READ_FOUR = 56,
	PERF_READ = 36,
	REGION = 80,
	REGION_FOUR = 220,
	REGION_IDLE = 10,
	CALL = 120,
	SWITCH = 700,
	BARE_READ = 1
};
#else
enum {
	READ = 24,
	READ_FOUR = 96,
	PERF_READ = 0,
	REGION = 120,
	REGION_FOUR = 360,
	REGION_IDLE = 12,
	CALL = 180,
	SWITCH = 1000,
	BARE_READ = 1
};
#endif

#define INSIDE_SPAN 5
#define SAMPLE 149
#define PERF_SWITCH 1700 /* what perf itself takes, where it is what tells the module of a switch */

#define ONE "instructions:uk"
#define FOUR ONE "," ONE "," ONE "," ONE

/* A counter that stands still would meet any budget. */
#define EXPECT_AT_MOST(budget, cost) EXPECT_WITHIN(1, budget, cost)

FIXTURE(budget)
{
	struct rawpmu_set *set;
};

FIXTURE_SETUP(budget)
{
	NEED("exact");
	NEED_MODULE();
}

FIXTURE_TEARDOWN(budget)
{
	rawpmu_close(self->set);
}

#define START(events, backend)                        \
	do {                                          \
		self->set = started(events, backend); \
		ASSERT_NE(NULL, self->set)            \
		TH_LOG("%s", rawpmu_last_error());    \
	} while (0)

TEST_F(budget, read)
{
	NEED_REGISTER_READS();
	START(ONE, "direct");
	EXPECT_AT_MOST(READ, cost_of_read(self->set));
}

TEST_F(budget, read_all)
{
	NEED_REGISTER_READS();
	START(FOUR, "direct");
	EXPECT_AT_MOST(READ_FOUR, cost_of_read_all(self->set));
}

TEST_F(budget, read_through_perf)
{
	NEED("no-hybrid");
	NEED("perf-reads");
	NEED("no-compat");
	put("/proc/sys/kernel/perf_user_access", "1");
	START(ONE, "perf");
	EXPECT_AT_MOST(PERF_READ, cost_of_read(self->set));
}

TEST_F(budget, inside_a_span)
{
	NEED_REGISTER_READS();
	START(ONE "," ONE, "direct");
	EXPECT_AT_MOST(INSIDE_SPAN, inside_empty_span(self->set));
}

TEST_F(budget, inside_a_span_through_perf)
{
	NEED("no-hybrid");
	NEED("perf-reads");
	NEED("x86");
	START(ONE, "perf");
	EXPECT_AT_MOST(INSIDE_SPAN, inside_empty_span(self->set));
}

/* Only the x86 model counts these. A read has some, which shows that they count. */
TEST_F(budget, no_load_or_store_inside_a_span)
{
	NEED("direct-reads");
	NEED("model");
	START(has_feature("amd") ? "r129" : "r81d0", "direct");
	EXPECT_EQ(0, inside_empty_span(self->set));
	EXPECT_GT(cost_of_read(self->set), 0);
	rawpmu_close(self->set);
	START(has_feature("amd") ? "r229" : "r82d0", "direct");
	EXPECT_EQ(0, inside_empty_span(self->set));
	EXPECT_GT(cost_of_read_all(self->set), 0);
}

TEST_F(budget, harness_sample)
{
	NEED("follows");
	NEED_REGISTER_READS();
	NEED("emulated");
	START(LAP_METER, "direct");
	EXPECT_AT_MOST(SAMPLE, cost_of_sample(self->set, "instructions", "direct"));
}

TEST_F(budget, bare_read)
{
	uint32_t reg;

	NEED("open-policies");
	ASSERT_EQ(0, rawpmu_set_access(RAWPMU_ACCESS_ALL));
#ifdef __arm__
	/* The budget is for the cycle counter, which on an emulator ticks once an instruction. */
	NEED("emulated");
	reg = RAWPMU_CYCLE_REGISTER;
#else
	ASSERT_OK(program(ONE, NULL, &reg));
#endif
	EXPECT_AT_MOST(BARE_READ, cost_of_bare_read(reg));
}

/* The clock also counts the timer's interrupts, which fall differently each time. */
#define SLACK 4

/* perf stays in the context switch for a second after its last event. */
#define NEED_INSTRUCTION_CLOCK()   \
	do {                       \
		NEED("emulated");  \
		NEED("no-smp");    \
		NEED("no-compat"); \
		sleep(2);          \
	} while (0)

TEST_F(budget, switch_costs_nothing_without_a_set)
{
	uint64_t loaded;

	NEED_INSTRUCTION_CLOCK();
	START(ONE, "direct");
	rawpmu_close(self->set);
	self->set = NULL;
	loaded = cost_of_switch(2, NULL, NULL);
	ASSERT_TRUE(unload_module());
	EXPECT_AT_MOST(cost_of_switch(2, NULL, NULL) + SLACK, loaded);
}

TEST_F(budget, markers)
{
	/* Where a whole CPU is counted, any kernel thread would mark a count of kernel mode. */
	const char *one = has_feature("follows") ? ONE : "instructions:u";
	const char *four = has_feature("follows") ? FOUR : many_events(4);

	NEED_REGISTER_READS();
	NEED_INSTRUCTION_CLOCK();
	EXPECT_AT_MOST(REGION_IDLE, cost_printed_by("./marked regions"));
	EXPECT_AT_MOST(REGION, cost_of_markers("regions", one, "direct"));
	EXPECT_AT_MOST(REGION_FOUR, cost_of_markers("regions", four, "direct"));
	EXPECT_AT_MOST(CALL, cost_of_markers("calls", one, "direct"));
}

static uint64_t added_to_switch(int threads)
{
	return cost_of_switch(threads, ONE, "direct") - cost_of_switch(threads, NULL, NULL);
}

TEST_F(budget, switch_with_one_event)
{
	uint64_t budget = SWITCH;

	NEED("follows");
	NEED_INSTRUCTION_CLOCK();
	if (!strcmp(machine_status().follows_by, "perf"))
		budget += PERF_SWITCH;
	EXPECT_AT_MOST(budget, added_to_switch(2));
}

/* On hardware, these are what a switch costs. Intel counts the first on a fixed counter. */
TEST_F(budget, switch_touches_no_more_registers_than_perf)
{
	NEED("direct-reads");
	NEED("model");
	NEED("perf");
	EXPECT_AT_MOST(accesses_of_switch(ONE, "perf"), accesses_of_switch(ONE, "direct"));
	ASSERT_TRUE(sets_drop_to(0));
	EXPECT_AT_MOST(accesses_of_switch(MODEL_PLAIN_NAME, "perf"),
		       accesses_of_switch(MODEL_PLAIN_NAME, "direct"));
}

TEST_F(budget, switch_costs_the_same_among_many_threads)
{
	uint64_t among_two;

	NEED("follows");
	NEED_INSTRUCTION_CLOCK();
	among_two = added_to_switch(2);
	EXPECT_AT_MOST(among_two + among_two / 10, added_to_switch(100));
}

TEST_HARNESS_MAIN
