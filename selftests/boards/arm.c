// SPDX-License-Identifier: GPL-2.0-only
/* What real Arm boards and their kernels do. */
#include <sys/mman.h>

#include "counting.h"

#define TURNS 1000000
#define BOTH_MODES (RAWPMU_USER | RAWPMU_KERNEL)

static int start_on(struct rawpmu_set **set, const char *backend, const char *events)
{
	struct rawpmu_options options = { sizeof(options), backend };
	int err = rawpmu_open(set, events, &options);

	return err ? err : rawpmu_start(*set);
}

TEST(frozen_events_are_refused_with_or_without_the_module)
{
	struct rawpmu_set *set;

	NEED("frozen");
	NEED("perf");
	ASSERT_TRUE(unload_module());
	EXPECT_REFUSAL(ENODEV, "debug-enable", start_on(&set, NULL, "instructions"));
	NEED_MODULE();
	EXPECT_REFUSAL(ENODEV, "debug-enable", start_on(&set, NULL, "instructions"));
}

TEST(with_frozen_events_and_open_access_a_set_borrows_the_cycle_counter)
{
	struct rawpmu_set *set;
	uint32_t before;

	NEED("frozen");
	NEED("perf");
	NEED_MODULE();
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	ASSERT_OK(start_on(&set, "direct", "cycles"));
	EXPECT_LT(0, count_spin(rawpmu_counter(set, 0), TURNS));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	rawpmu_close(set);

	before = read_any_register();
	spin(TURNS);
	EXPECT_NE(before, (uint32_t)read_any_register());
}

TEST(a_secure_board_counts_user_mode_and_refuses_the_kernel)
{
	struct rawpmu_set *set;

	NEED("secure");
	NEED_SETS();
	ASSERT_OK(start_set(&set, "instructions,cycles", RAWPMU_PERF_MODES));
	EXPECT_TRUE(follows_work(set));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_EQ(RAWPMU_USER, count_of(set, 0).mode);
	EXPECT_EQ(BOTH_MODES, count_of(set, 1).mode);
	rawpmu_close(set);
	EXPECT_REFUSAL(EOPNOTSUPP, "secure", start_on(&set, "direct", "instructions:k"));
}

TEST(perf_counts_both_modes_where_it_has_no_filter)
{
	struct rawpmu_set *set;

	NEED("unfiltered");
	ASSERT_OK(start_on(&set, "perf", "instructions,cycles"));
	spin(TURNS);
	EXPECT_WITHIN(2 * TURNS, 3 * TURNS, count_of(set, 0).value);
	EXPECT_EQ(BOTH_MODES, count_of(set, 0).mode);
	rawpmu_close(set);
	EXPECT_REFUSAL(EOPNOTSUPP, "cannot tell user from kernel",
		       start_on(&set, "perf", "instructions:u"));
}

TEST(direct_is_chosen_where_perf_covers_one_cpu)
{
	struct rawpmu_set *set;

	NEED("perf-cpu0");
	NEED_SETS();
	ASSERT_TRUE(pin(1));
	ASSERT_OK(start_set(&set, "cycles", RAWPMU_INHERIT));
	spin(TURNS);
	EXPECT_STREQ("direct", rawpmu_backend(set));
	EXPECT_LT(0, count_of(set, 0).value);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	rawpmu_close(set);

	/* perf does not extrapolate from the CPU that it covers. */
	ASSERT_OK(start_on(&set, "perf", "cycles"));
	spin(TURNS);
	ASSERT_TRUE(pin(0));
	spin(TURNS);
	EXPECT_EQ(RAWPMU_PARTIAL, count_of(set, 0).quality);
	rawpmu_close(set);
}

static struct rawpmu_count count_on_both_cpus(const char *backend, const char *event)
{
	struct rawpmu_count count = { .quality = UINT32_MAX };
	struct rawpmu_set *set;

	if (!pin(0) || start_on(&set, backend, event))
		return count;
	spin(TURNS);
	pin(1);
	spin(TURNS);
	count = count_of(set, 0);
	rawpmu_close(set);
	return count;
}

TEST(big_and_little_cores_add_up)
{
	static const char *const backends[] = { "perf", "direct" };

	NEED("hybrid");
	NEED_SETS();
	for (size_t i = 0; i < ARRAY_SIZE(backends); i++) {
		struct rawpmu_count count = count_on_both_cpus(backends[i], "cycles");

		EXPECT_EQ(RAWPMU_EXACT, count.quality) TH_LOG("%s", backends[i]);
		EXPECT_LT(0, count.value);
		EXPECT_EQ(count.time_enabled, count.time_running);
	}
}

/* Both LITTLE cores have it, and neither big one. It stays at 0, as no emulated core counts it. */
TEST(an_event_that_the_big_cores_lack_is_marked_for_that)
{
	static const char *const backends[] = { "perf", "direct" };

	NEED("hybrid");
	NEED_SETS();
	for (size_t i = 0; i < ARRAY_SIZE(backends); i++) {
		struct rawpmu_count count = count_on_both_cpus(backends[i], "LD_RETIRED");

		ASSERT_EQ(RAWPMU_NOT_COUNTED, count.quality) TH_LOG("%s", backends[i]);
		EXPECT_NE(NULL, strstr(count.reason, " core")) TH_LOG("%s", count.reason);
		EXPECT_EQ(NULL, strstr(count.reason, "PMCEID")) TH_LOG("%s", count.reason);
	}
}

TEST(under_one_pmu_the_module_is_chosen_for_such_an_event)
{
	struct rawpmu_set *set;

	NEED("one-pmu");
	NEED_SETS();
	ASSERT_OK(start_set(&set, "cycles", RAWPMU_INHERIT));
	EXPECT_STREQ("perf", rawpmu_backend(set));
	rawpmu_close(set);
	ASSERT_OK(start_set(&set, "cycles,LD_RETIRED", RAWPMU_INHERIT));
	EXPECT_STREQ("direct", rawpmu_backend(set));
	rawpmu_close(set);
}

TEST(under_one_pmu_each_cpu_has_its_own_events)
{
	struct rawpmu_options options = { sizeof(options), "perf" };
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;

	NEED("one-pmu");
	ASSERT_OK(rawpmu_plan_new(&plan, &options));
	ASSERT_OK(rawpmu_plan_add(plan, "LD_RETIRED", RAWPMU_APPEND));
	ASSERT_OK(rawpmu_plan_add_cpus(plan, "1"));
	EXPECT_EQ(-EOPNOTSUPP, rawpmu_plan_open(plan, &set));
	rawpmu_plan_free(plan);
}

static int count_as_a_member_of_the_group(void)
{
	struct rawpmu_set *set;

	if (!become_nobody() || start_on(&set, "direct", work_event())) {
		printf("# %s\n", rawpmu_last_error());
		fflush(stdout);
		return 1;
	}
	return !follows_work(set);
}

TEST(an_ordinary_user_can_take_the_pmu_from_perf)
{
	NEED("perf");
	NEED("no-unfiltered");
	NEED_SETS();
	ASSERT_EQ(0, chmod("/dev/rawpmu", 0666));
	EXPECT_EQ(0, IN_CHILD(count_as_a_member_of_the_group()));
}

TEST(a_set_has_every_counter_while_perf_waits_for_one)
{
	struct rawpmu_set *set;
	int cycles, counters;
	char events[4200];

	NEED("perf");
	NEED_SETS();
	ASSERT_TRUE(pin(0));
	counters = __builtin_popcountll(cpu_status(0).counters);
	snprintf(events, sizeof(events), "cycles,%s", many_events(counters - 1));
	ASSERT_OK(start_on(&set, "direct", events));
	cycles = open_perf_cycles(0, false);
	ASSERT_LE(0, cycles);
	EXPECT_LT(0, count_spin(rawpmu_counter(set, 0), TURNS));
	usleep(20000);
	EXPECT_STREQ("register", rawpmu_read_path(set, 0));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_EQ(0, perf_value(cycles));

	rawpmu_close(set);
	usleep(20000);
	/* Some old kernels never try again where no event at all has a counter. */
	if (!has_feature("old-perf"))
		EXPECT_LT(0, perf_value(cycles));
	close(cycles);
	ASSERT_TRUE(unload_module());
	cycles = open_perf_cycles(0, false);
	spin(TURNS);
	EXPECT_LT(0, perf_value(cycles));
}

/* Returns 0 unless the counter stood still. A closed register kills it. */
static int read_bare_until(const volatile bool *done)
{
	uint32_t before;

	while (!*done)
		read_any_register();
	before = read_any_register();
	spin(TURNS);
	return before == (uint32_t)read_any_register();
}

TEST(neither_perf_nor_our_own_commands_end_open_access)
{
	volatile bool *done;
	pid_t reader;

	NEED("perf");
	NEED_SETS();
	done = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, done);
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	reader = fork();
	if (!reader)
		_exit(read_bare_until(done));
	EXPECT_TRUE(shell("rawpmu stat -e cycles,task-clock true 2>/dev/null"));
	EXPECT_TRUE(shell("rawpmu stat -a -e cycles true 2>/dev/null"));
	EXPECT_TRUE(shell("rawpmu stat --backend perf -a -e cycles true 2>/dev/null"));
	EXPECT_TRUE(shell("perf stat -e cycles true 2>/dev/null"));
	EXPECT_TRUE(
		shell("perf record -e cycles -c 100000 -o /tmp/perf.data ls / >/dev/null 2>&1"));
	shell("rawpmu doctor >/dev/null");
	/* This user may use perf, but not the module. */
	IN_CHILD(become_nobody() && shell("rawpmu stat -e cycles true 2>/dev/null"));
	*done = true;
	EXPECT_EQ(0, fate_of(reader));
}

TEST_HARNESS_MAIN
