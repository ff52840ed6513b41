// SPDX-License-Identifier: GPL-2.0-only
/* Spans count known work, whatever happens inside them. */
#include <sys/time.h>
#include <sys/wait.h>

#include "counting.h"

#define TURNS 10000
#define WORK (TURNS * SPIN_INSTRUCTIONS)

/* What a span may add when it cannot use its register values, and when it reads by system call. */
#define CHECKED_SLACK 150
#define SYSTEM_CALL_SLACK 3000

/* The second counts at another rate, so a read of the wrong register shows. */
static const char *two_events(void)
{
	return has_feature("model") ? "instructions," MODEL_PLAIN_NAME : "instructions,r0";
}

FIXTURE(span)
{
	struct rawpmu_set *set;
	const struct rawpmu_counter *counter;
	uint64_t slack;
};

FIXTURE_VARIANT(span)
{
	const char *backend;
};

FIXTURE_VARIANT_ADD(span, direct){ "direct" };
FIXTURE_VARIANT_ADD(span, perf){ "perf" };

FIXTURE_SETUP(span)
{
	NEED("exact");
	NEED_BACKEND(variant->backend);
	ASSERT_OK(start_set(&self->set, two_events(), 0));
	self->counter = rawpmu_counter(self->set, 0);
	self->slack = CHECKED_SLACK;
	if (strcmp(rawpmu_read_path(self->set, 0), "register"))
		self->slack = SYSTEM_CALL_SLACK;
}

FIXTURE_TEARDOWN(span)
{
	rawpmu_close(self->set);
}

TEST_F(span, counts_known_work)
{
	struct rawpmu_span span;

	rawpmu_span_begin(&span, self->counter);
	spin(TURNS);
	EXPECT_WITHIN(WORK, WORK + self->slack, rawpmu_span_end(&span));
	spin(TURNS);
	EXPECT_WITHIN(2 * WORK, 2 * WORK + 1000 + 2 * self->slack, rawpmu_span_end(&span));

	rawpmu_span_begin_ordered(&span, self->counter);
	spin(TURNS);
	EXPECT_WITHIN(WORK, WORK + self->slack, rawpmu_span_end_ordered(&span));
}

/* The first call goes through the loader. */
static void switch_away(void)
{
	usleep(1000);
}

TEST_F(span, is_right_across_switches_and_migrations)
{
	bool migrates = has_feature("smp");
	struct rawpmu_span span;

	switch_away();
	pin(0);
	for (int round = 0; round < 10; round++) {
		rawpmu_span_begin(&span, self->counter);
		spin(TURNS);
		switch_away();
		if (migrates)
			pin(!(round % 2));
		spin(TURNS);
		EXPECT_WITHIN(2 * WORK, 2 * WORK + 3000 + self->slack, rawpmu_span_end(&span));
	}
}

TEST_F(span, nest_and_overlap_on_different_counters)
{
	const struct rawpmu_counter *other = rawpmu_counter(self->set, 1);
	uint64_t rate = has_feature("model") ? MODEL_PLAIN_EVENT : 0;
	uint64_t slack = 4 * self->slack, outer_count, inner_count;
	struct rawpmu_span outer, inner;

	for (int overlap = 0; overlap < 2; overlap++) {
		rawpmu_span_begin(&outer, self->counter);
		spin(TURNS);
		rawpmu_span_begin(&inner, other);
		spin(TURNS);
		if (overlap) {
			outer_count = rawpmu_span_end(&outer);
			inner_count = rawpmu_span_end(&inner);
		} else {
			inner_count = rawpmu_span_end(&inner);
			outer_count = rawpmu_span_end(&outer);
		}
		EXPECT_WITHIN(2 * WORK, 2 * WORK + slack, outer_count);
		EXPECT_WITHIN(rate * WORK, rate * (WORK + slack), inner_count);
	}
}

TEST_F(span, a_stop_freezes_it_and_a_start_resumes)
{
	struct rawpmu_span span;
	uint64_t count;

	rawpmu_span_begin(&span, self->counter);
	spin(10 * TURNS);
	ASSERT_OK(rawpmu_stop(self->set));
	spin(100 * TURNS);
	count = rawpmu_span_end(&span);
	EXPECT_WITHIN(10 * WORK, 11 * WORK, count);

	rawpmu_span_begin(&span, self->counter);
	spin(100 * TURNS);
	EXPECT_EQ(0, rawpmu_span_end(&span));
	ASSERT_OK(rawpmu_start(self->set));
	spin(10 * TURNS);
	EXPECT_WITHIN(10 * WORK, 11 * WORK, rawpmu_span_end(&span));
}

/* Even where the count has since passed what it was. */
TEST_F(span, a_reset_gives_0)
{
	struct rawpmu_span span;

	ASSERT_OK(rawpmu_reset(self->set));
	rawpmu_span_begin(&span, self->counter);
	ASSERT_OK(rawpmu_reset(self->set));
	spin(100 * TURNS);
	EXPECT_EQ(0, rawpmu_span_end(&span));

	rawpmu_span_begin(&span, self->counter);
	spin(TURNS);
	EXPECT_WITHIN(WORK, WORK + self->slack, rawpmu_span_end(&span));
}

TEST_F(span, passes_2_to_the_32)
{
	const uint64_t turns = 1 << 23, expected = turns * SPIN_INSTRUCTIONS * MODEL_FAST_RATE;
	struct rawpmu_span span;
	struct rawpmu_set *fast;

	NEED("model");
	rawpmu_close(self->set);
	self->set = NULL;
	ASSERT_OK(start_set(&fast, "rfe", 0));
	rawpmu_span_begin(&span, rawpmu_counter(fast, 0));
	spin(turns);
	EXPECT_WITHIN(expected, expected + self->slack * MODEL_FAST_RATE, rawpmu_span_end(&span));
	rawpmu_close(fast);
}

/* Arm has no fast event, so this takes 2^32 real instructions. */
TEST_F(span, passes_2_to_the_32_on_a_32_bit_register)
{
	const uint64_t turns = (UINT64_C(1) << 30) + 1000, expected = 2 * turns * SPIN_INSTRUCTIONS;
	struct rawpmu_span span;

	NEED("armv7");
	NEED("no-perf");
	rawpmu_span_begin(&span, self->counter);
	spin(turns);
	spin(turns);
	EXPECT_WITHIN(expected, expected + 2 * CHECKED_SLACK, rawpmu_span_end(&span));
}

static void *span_the_owner(void *counter)
{
	struct rawpmu_span span;

	usleep(20000);
	rawpmu_span_begin(&span, counter);
	return (void *)(uintptr_t)rawpmu_span_end(&span);
}

TEST_F(span, another_thread_and_a_forked_child_do_not_trap)
{
	struct rawpmu_span span;
	pthread_t thread;
	void *count;
	int status;

	ASSERT_EQ(0, pthread_create(&thread, NULL, span_the_owner, (void *)self->counter));
	pthread_join(thread, &count);
	if (has_feature("follows"))
		EXPECT_EQ(NULL, count);

	if (!fork()) {
		rawpmu_span_begin(&span, self->counter);
		spin(TURNS);
		_exit(rawpmu_span_end(&span) != 0);
	}
	wait(&status);
	EXPECT_EQ(0, status);
}

TEST_F(span, a_multiplexed_set_does_not_trap)
{
	struct rawpmu_span span;
	uint64_t sum = 0;

	rawpmu_close(self->set);
	ASSERT_OK(start_set(&self->set, many_events(20), RAWPMU_MULTIPLEX));
	for (int i = 0; i < 200; i++) {
		uint64_t rate = has_feature("model") ? MODEL_PLAIN_EVENT : 1, count;

		rawpmu_span_begin(&span, rawpmu_counter(self->set, 0));
		spin(10 * TURNS);
		count = rawpmu_span_end(&span);
		ASSERT_LE(count, rate * (10 * WORK + SYSTEM_CALL_SLACK));
		sum += count;
	}
	EXPECT_GT(sum, 0);
}

static const struct rawpmu_counter *handler_counters[2];
static volatile unsigned long handled;

/* It leaves the two counters selected in turn, which would fool a check of PMSELR alone. */
static void read_in_handler(int signal)
{
	struct rawpmu_span span;

	rawpmu_span_begin(&span, handler_counters[handled++ % 2]);
	rawpmu_span_end(&span);
}

static volatile bool done;

static void *keep_waking(void *unused)
{
	while (!done)
		usleep(300);
	return NULL;
}

static __attribute__((noinline)) uint64_t greatest_empty_span(const struct rawpmu_counter *counter,
							      unsigned long spans)
{
	uint64_t greatest = 0;

	while (spans--) {
		struct rawpmu_span span;
		uint64_t count;

		rawpmu_span_begin(&span, counter);
		count = rawpmu_span_end(&span);
		if (count > greatest)
			greatest = count;
	}
	return greatest;
}

/* Switches land on every instruction of a span. A value from the wrong sum would be huge. */
TEST_F(span, the_greatest_of_many_empty_ones_is_small)
{
	unsigned long spans = 1000000;
	pthread_t thread;

	/* That is one guest of each architecture. */
	if (has_feature("no-perf") && has_feature("no-compat"))
		spans *= 20;
	if (self->slack != CHECKED_SLACK)
		spans /= 100;
	ASSERT_TRUE(pin(0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, keep_waking, NULL));
	EXPECT_WITHIN(1, 2 * self->slack, greatest_empty_span(self->counter, spans));
	done = true;
	pthread_join(thread, NULL);
}

TEST_F(span, a_handler_that_reads_another_counter_fools_none)
{
	const struct itimerval often = { { 0, 47 }, { 0, 47 } },
			       rarely = { { 0, 997 }, { 0, 997 } };
	/* Only Arm's emulated clock follows its instructions, and so keeps up with this. */
	bool keeps_up = has_feature("arm") && self->slack == CHECKED_SLACK;
	uint64_t greatest = 0;

	handler_counters[0] = rawpmu_counter(self->set, 1);
	handler_counters[1] = self->counter;
	signal(SIGALRM, read_in_handler);
	setitimer(ITIMER_REAL, keeps_up ? &often : &rarely, NULL);
	while (handled < (keeps_up ? 5000 : 500)) {
		unsigned long before = handled;
		uint64_t count = greatest_empty_span(self->counter, 1);

		count /= 1 + handled - before;
		if (count > greatest)
			greatest = count;
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	EXPECT_WITHIN(1, 4 * self->slack, greatest);
}

#ifdef __arm__
static uint32_t selection(void)
{
	uint32_t value;

	asm volatile("mrc p15, 0, %0, c9, c12, 5" : "=r"(value));
	return value;
}

static void *select_the_cycle_counter(void *unused)
{
	struct rawpmu_set *set;

	if (start_set(&set, "instructions", 0))
		return "it could not count";
	asm volatile("mcr p15, 0, %0, c9, c12, 5" : : "r"(31));
	usleep(1000);
	rawpmu_close(set);
	return NULL;
}
#endif

TEST(the_module_keeps_a_readers_selection)
{
	NEED("armv7");
	NEED("exact");
	NEED_BACKEND("direct");
#ifdef __arm__
	struct rawpmu_set *set;
	pthread_t thread;
	uint32_t before;
	void *failure;

	ASSERT_OK(start_set(&set, "instructions,instructions,instructions", 0));
	value_of(set, 1);
	before = selection();
	ASSERT_EQ(0, pthread_create(&thread, NULL, select_the_cycle_counter, NULL));
	pthread_join(thread, &failure);
	EXPECT_EQ(NULL, failure);
	EXPECT_EQ(before, selection());
	ASSERT_TRUE(meddle("power_down"));
	EXPECT_EQ(before, selection());
	rawpmu_close(set);
#endif
}

uint64_t exported_read(const struct rawpmu_counter *counter) __asm__("rawpmu_read");

TEST_F(span, the_exported_read_is_the_inline_one)
{
	uint64_t before = exported_read(self->counter);

	spin(TURNS);
	EXPECT_WITHIN(WORK, WORK + self->slack, rawpmu_read(self->counter) - before);
}

TEST_HARNESS_MAIN
