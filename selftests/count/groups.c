// SPDX-License-Identifier: GPL-2.0-only
/* What fits on the counters, and what happens to the rest. */
#include <sys/ioctl.h>

#include "counting.h"
#include "model.h"

FIXTURE(group)
{
	struct rawpmu_set *set;
	int room; /* general counters */
};

FIXTURE_VARIANT(group)
{
	const char *backend;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(group, direct) { "direct" };
FIXTURE_VARIANT_ADD(group, perf) { "perf" };
/* clang-format on */

FIXTURE_SETUP(group)
{
	uint64_t counters = INT32_MAX;

	NEED_BACKEND(variant->backend);
	ASSERT_TRUE(load_module());
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		counters &= strcmp(variant->backend, "perf") ? cpu_status(cpu).free :
							       cpu_status(cpu).counters;
	/* The drivers in the guests know only the counters that have the old addresses. */
	if (!strcmp(variant->backend, "perf") && has_feature("model"))
		counters &= 0xff;
	self->room = __builtin_popcountll(counters);
}

FIXTURE_TEARDOWN(group)
{
	rawpmu_close(self->set);
}

TEST_F(group, fills_every_counter_and_refuses_one_more)
{
	char words[64], braced[256];
	uint64_t values[32];

	snprintf(words, sizeof(words), "%d counters needed at once, and %d free", self->room + 1,
		 self->room);
	EXPECT_REFUSAL(ENOSPC, words, rawpmu_open(&self->set, many_events(self->room + 1), NULL));
	snprintf(braced, sizeof(braced), "{%s}", many_events(self->room + 1));
	EXPECT_REFUSAL(ENOSPC, words, start_set(&self->set, braced, RAWPMU_MULTIPLEX));
	EXPECT_EQ(NULL, self->set);
	EXPECT_STREQ("none", machine_status().holder);

	ASSERT_OK(start_set(&self->set, many_events(self->room), 0));
	spin(1000);
	ASSERT_OK(rawpmu_read_all(self->set, values));
	for (int i = 0; i < self->room; i++) {
		EXPECT_EQ(quality_of_many(RAWPMU_EXACT), count_of(self->set, i).quality);
		if (has_feature("exact")) {
			EXPECT_EQ(has_feature("x86") ? MODEL_PLAIN_EVENT : 1,
				  rate_of(self->set, i));
			EXPECT_WITHIN(1000 * SPIN_INSTRUCTIONS, value_of(self->set, i), values[i]);
		}
	}
}

TEST_F(group, names_the_register_that_two_events_share)
{
	static const char events[] =
		"{cpu/event=0xc6,umask=1,frontend=0x11/,cpu/event=0xc6,umask=1,frontend=0x12/}";

	NEED("skylake");
	NEED("no-msr-faults");
	EXPECT_REFUSAL(ENOSPC, "share the one front-end register",
		       rawpmu_open(&self->set, events, NULL));
}

TEST_F(group, takes_turns_and_says_so)
{
	const int count = 3 * self->room, rate = has_feature("x86") ? MODEL_PLAIN_EVENT : 1;
	uint64_t last = 0, turns = 0;

	if (!strcmp(variant->backend, "perf"))
		NEED("no-old-times");
	ASSERT_OK(start_set(&self->set, many_events(count), RAWPMU_MULTIPLEX));
	while (count_of(self->set, 0).time_enabled < 100000000) {
		ASSERT_GE(value_of(self->set, count - 1), last);
		last = value_of(self->set, count - 1);
		spin(1000000);
		turns += 1000000;
	}
	ASSERT_OK(rawpmu_stop(self->set));
	for (int i = 0; i < count; i++) {
		struct rawpmu_count seen = count_of(self->set, i);
		uint64_t whole = turns * SPIN_INSTRUCTIONS * rate;

		EXPECT_EQ(i / self->room, rawpmu_group(self->set, i));
		EXPECT_EQ(quality_of_many(RAWPMU_SCALED), seen.quality);
		EXPECT_WITHIN(1, seen.time_enabled - 1, seen.time_running);
		/* An emulator's x86 time also passes while the host does something else. */
		if (has_feature("exact") && has_feature("arm"))
			EXPECT_WITHIN(whole * 0.9, whole * 1.1,
				      (double)seen.value * seen.time_enabled / seen.time_running);
		else if (has_feature("exact"))
			EXPECT_WITHIN(1, whole, seen.value);
	}
}

TEST_F(group, shows_an_event_that_never_had_its_turn_as_not_counted)
{
	const int count = 30 * self->room > 250 ? 250 : 30 * self->room;
	int missed = 0;

	if (!strcmp(variant->backend, "perf"))
		NEED("no-old-times");
	/* By a real clock, a slow kernel starts perf's groups more slowly than it rotates them. */
	if (!strcmp(variant->backend, "perf")) {
		NEED("arm");
		NEED("exact");
	}
	ASSERT_OK(start_set(&self->set, many_events(count), RAWPMU_MULTIPLEX));
	ASSERT_OK(rawpmu_stop(self->set));
	for (int i = 0; i < count; i++) {
		struct rawpmu_count seen = count_of(self->set, i);
		bool had_no_turn = seen.reason && strstr(seen.reason, "never had a turn");

		/* On an unknown core, one that had a turn and stayed at 0 may be not counted too. */
		EXPECT_EQ(!seen.time_running, had_no_turn && seen.quality == RAWPMU_NOT_COUNTED);
		missed += had_no_turn;
	}
	EXPECT_GT(missed, 0);
}

static int open_with_hints(struct rawpmu_set **set, struct rawpmu_options options)
{
	struct rawpmu_plan *plan;
	int err;

	options.size = sizeof(options);
	err = rawpmu_plan_new(&plan, &options) ||
	      rawpmu_plan_add(plan, many_events(1), RAWPMU_APPEND) ||
	      rawpmu_plan_add(plan, many_events(1), RAWPMU_SEPARATE) ||
	      rawpmu_plan_add(plan, many_events(2), RAWPMU_GROUP) ||
	      rawpmu_plan_add(plan, "page-faults,cycles", RAWPMU_APPEND);
	err = err ? -EINVAL : rawpmu_plan_open(plan, set);
	rawpmu_plan_free(plan);
	return err;
}

TEST_F(group, follows_hints_and_limits)
{
	const int groups[] = { 0, 1, 2, 2, -ENOENT, 0 };
	struct rawpmu_options options = { .max_group_size = 2 };

	EXPECT_REFUSAL(ENOSPC, "RAWPMU_MULTIPLEX", open_with_hints(&self->set, options));
	options.flags = RAWPMU_MULTIPLEX;
	options.max_groups = 2;
	EXPECT_REFUSAL(ENOSPC, "3 groups", open_with_hints(&self->set, options));
	options.max_groups = 3;
	ASSERT_OK(open_with_hints(&self->set, options));
	for (int i = 0; i < 6; i++)
		EXPECT_EQ(groups[i], rawpmu_group(self->set, i));
}

TEST_F(group, shares_a_thread_with_another_set)
{
	struct rawpmu_set *second, *third;

	/* A thread's own sets are seen only on the type of core that it is on. This has least room. */
	ASSERT_TRUE(pin(nr_cpus() - 1));
	ASSERT_OK(start_set(&self->set, work_event(), 0) || start_set(&second, work_event(), 0));
	EXPECT_EQ(-ENOSPC, rawpmu_open(&third, many_events(self->room), NULL));
	EXPECT_TRUE(follows_work(self->set) && follows_work(second));
	rawpmu_close(second);
	EXPECT_TRUE(follows_work(self->set));
}

TEST(perf_refuses_to_start_a_set_whose_counters_were_taken)
{
	struct rawpmu_set *sets[40];
	int count = 0, err = 0;

	NEED_BACKEND("perf");
	NEED("no-hybrid");
	for (int i = 0; i < 40; i++)
		ASSERT_OK(rawpmu_open(&sets[i], many_events(1), NULL));
	while (!err && count < 40)
		err = rawpmu_start(sets[count++]);
	EXPECT_REFUSAL(EBUSY, "have been taken", err);
	ASSERT_OK(rawpmu_stop(sets[0]) || rawpmu_start(sets[count - 1]));
	EXPECT_EQ(quality_of_many(RAWPMU_EXACT), count_of(sets[count - 1], 0).quality);
}

TEST_F(group, has_reference_cycles_on_intel_and_no_substitute_on_arm)
{
	struct rawpmu_set *second;

	NEED("no-amd");
	if (has_feature("arm")) {
		EXPECT_REFUSAL(EOPNOTSUPP, "ref-cycles", rawpmu_open(&second, "ref-cycles", NULL));
		return;
	}
	ASSERT_OK(start_set(&self->set, "{ref-cycles,instructions}", 0));
	if (has_feature("model"))
		EXPECT_EQ(MODEL_REF_CYCLES_RATE, rate_of(self->set, 0));
	rawpmu_close(self->set);
	ASSERT_OK(start_set(&self->set, "{instructions,ref-cycles}", 0));
	if (has_feature("model"))
		EXPECT_EQ(MODEL_REF_CYCLES_RATE, rate_of(self->set, 1));
}

static int open_extras(struct rawpmu_set **set, const uint64_t (*events)[2], int count)
{
	struct rawpmu_plan *plan;
	int err = rawpmu_plan_new(&plan, NULL);

	for (int i = 0; !err && i < count; i++) {
		struct perf_event_attr attr = { PERF_TYPE_RAW, .config = events[i][0],
						.config1 = events[i][1], .exclude_kernel = 1 };

		err = rawpmu_plan_add_config(plan, "qualified", &attr, RAWPMU_GROUP);
	}
	err = err ? err : rawpmu_plan_start(plan, set);
	rawpmu_plan_free(plan);
	return err;
}

TEST(extra_registers_qualify_events)
{
	const uint64_t events[][2] = { { 0x1b7, 1 }, { 0x1bb, 2 }, { 0x1cd, 4 }, { 0x1c6, 0x11 } };
	const uint64_t too_many[][2] = { { 0x1b7, 1 }, { 0x1b7, 2 }, { 0x1b7, 3 } };
	struct rawpmu_set *set;

	NEED("intel");
	NEED("model");
	NEED("no-hybrid");
	NEED_BACKEND("direct");
	if (has_feature("msr-faults")) {
		EXPECT_REFUSAL(EOPNOTSUPP, "extra register", open_extras(&set, events, 1));
		return;
	}
	EXPECT_REFUSAL(ENOSPC, "does not fit", open_extras(&set, too_many, 3));
	ASSERT_OK(open_extras(&set, events, 4));
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(model_rate(events[i][0], events[i][1]), rate_of(set, i));
}

TEST(an_event_of_one_core_type_is_partial)
{
	static const char *const backends[] = { "direct", "perf" };
	struct rawpmu_set *set;

	NEED("hybrid");
	NEED("model");
	for (int i = 0; i < 2; i++) {
		NEED_BACKEND(backends[i]);
		ASSERT_TRUE(pin(1));
		ASSERT_OK(start_set(&set, "cpu_core/event=0x11/,instructions", 0));
		spin(10000000);
		EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 0).quality);
		ASSERT_TRUE(pin(0));
		EXPECT_EQ(0x11, rate_of(set, 0));
		EXPECT_EQ(RAWPMU_PARTIAL, count_of(set, 0).quality);
		EXPECT_EQ(RAWPMU_EXACT, count_of(set, 1).quality);
		rawpmu_close(set);
	}
}

static bool dawdle;

/* Stands in for the C library's, to put a long interrupt between one group's start and the next. */
int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	long result;

	va_start(args, request);
	result = syscall(SYS_ioctl, fd, request, va_arg(args, unsigned long));
	va_end(args);
	if (dawdle && request == PERF_EVENT_IOC_ENABLE)
		spin(1000000);
	return (int)result;
}

TEST(a_slow_start_on_a_hybrid_is_not_taken_for_multiplexing)
{
	struct rawpmu_set *set;

	NEED("hybrid");
	NEED_BACKEND("perf");
	dawdle = true;
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		ASSERT_TRUE(pin(cpu));
		ASSERT_OK(start_set(&set, work_event(), 0));
		EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
		rawpmu_close(set);
	}
}

TEST(a_set_maps_one_page)
{
	struct rawpmu_set *set;

	NEED("direct-reads");
	NEED_BACKEND("direct");
	NEED("x86");
	ASSERT_OK(start_set(&set, many_events(16), RAWPMU_MULTIPLEX));
	EXPECT_TRUE(
		shell("[ $(grep -A1 /dev/rawpmu /proc/%d/smaps | awk '/Size/ { print $2 }') = %d ]",
		      getpid(), getpagesize() / 1024));
}

TEST_HARNESS_MAIN
