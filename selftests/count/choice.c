// SPDX-License-Identifier: GPL-2.0-only
/* Which back end a set gets, and what it says when there is none. */
#include <sys/mman.h>

#include "counting.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define USER_ACCESS "/proc/sys/kernel/perf_user_access"
#define PAGES 64

static void touch_pages(void)
{
	size_t size = (size_t)PAGES * getpagesize();
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, size, MADV_NOHUGEPAGE);
	memset(memory, 1, size);
}

TEST(without_the_module)
{
	struct rawpmu_set *set;

	ASSERT_TRUE(unload_module());
	put(USER_ACCESS, "0");
	if (has_feature("perf") && has_feature("frozen")) {
		EXPECT_REFUSAL(ENODEV, "not counting", rawpmu_open(&set, "cycles", NULL));
		EXPECT_REFUSAL(ENODEV, "not counting", rawpmu_open(&set, "branches", NULL));
		return;
	}
	if (!has_feature("perf")) {
		bool is_hopeless = has_feature("intel") && !has_feature("pmu");

		EXPECT_REFUSAL(ENODEV, is_hopeless ? "no PMU" : "modprobe rawpmu",
			       rawpmu_open(&set, "cycles", NULL));
		return;
	}
	ASSERT_OK(start_set(&set, work_event(), 0));
	EXPECT_STREQ("perf", rawpmu_backend(set));
	if (has_feature("arm"))
		EXPECT_STREQ("system call", rawpmu_read_path(set, 0));
	EXPECT_TRUE(follows_work(set));
}

TEST(the_cheapest_read_wins)
{
	bool perf_reads = has_feature("perf-reads") && !has_feature("hybrid") && sizeof(long) == 8;
	struct rawpmu_set *set;

	NEED_REGISTER_READS();
	for (int open = 0; open < 2; open++) {
		put(USER_ACCESS, open ? "1" : "0");
		ASSERT_OK(start_set(&set, work_event(), 0));
		EXPECT_STREQ(perf_reads && (open || has_feature("x86")) ? "perf" : "direct",
			     rawpmu_backend(set));
		EXPECT_STREQ("register", rawpmu_read_path(set, 0));
		rawpmu_close(set);
	}
}

TEST(a_second_set_joins_the_holder)
{
	struct rawpmu_options direct = { sizeof(direct), "direct" };
	struct rawpmu_set *first, *second;

	NEED_SETS();
	put(USER_ACCESS, "1");
	ASSERT_OK(rawpmu_open(&first, work_event(), &direct) || rawpmu_start(first));
	ASSERT_OK(start_set(&second, work_event(), 0));
	EXPECT_STREQ("direct", rawpmu_backend(second));
	EXPECT_TRUE(follows_work(first) && follows_work(second));
}

TEST(the_watchdog_leaves_perf)
{
	struct rawpmu_options direct = { sizeof(direct), "direct" };
	struct rawpmu_set *set;

	NEED("watchdog");
	NEED_SETS();
	ASSERT_TRUE(put("/proc/sys/kernel/nmi_watchdog", "1"));
	EXPECT_REFUSAL(EBUSY, "nmi_watchdog=0", rawpmu_open(&set, "cycles", &direct));
	EXPECT_EQ(0, start_set(&set, work_event(), 0));
	EXPECT_TRUE(set && follows_work(set));
	rawpmu_close(set);
	ASSERT_TRUE(put("/proc/sys/kernel/nmi_watchdog", "0"));
}

TEST(no_pmu_is_named_and_software_still_counts)
{
	struct rawpmu_set *set;

	NEED("no-pmu");
	ASSERT_TRUE(load_module());
	EXPECT_REFUSAL(ENODEV, "no PMU", rawpmu_open(&set, "cycles,page-faults", NULL));
	ASSERT_OK(start_set(&set, "cycles,page-faults", RAWPMU_TOLERANT));
	touch_pages();
	EXPECT_STREQ("software", rawpmu_backend(set));
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 0).quality);
	EXPECT_NE(NULL, strstr(count_of(set, 0).reason, "no PMU"));
	EXPECT_WITHIN(PAGES, 2 * PAGES, value_of(set, 1));
}

TEST(frozen_counters_are_never_zero)
{
	struct rawpmu_set *set;

	NEED("frozen");
	NEED_MODULE();
	EXPECT_REFUSAL(ENODEV, "not counting", rawpmu_open(&set, "cycles", NULL));
	ASSERT_OK(start_set(&set, "cycles", RAWPMU_TOLERANT));
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 0).quality);
}

TEST(an_event_that_this_core_lacks_is_refused_or_marked)
{
	const char *events = has_feature("x86") ? "cycles,rffffffffffff" : "cycles,ref-cycles";
	struct rawpmu_set *set;

	NEED_BACKEND("direct");
	EXPECT_EQ(-EOPNOTSUPP, rawpmu_open(&set, events, NULL));
	ASSERT_OK(start_set(&set, events, RAWPMU_TOLERANT));
	spin(1000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 1).quality);
	EXPECT_STREQ("none", rawpmu_read_path(set, 1));
}

/* QEMU's cores have the names of real ones, and only three of their events. */
TEST(an_event_that_the_core_disowns_is_not_shown_as_zero)
{
	struct rawpmu_set *set;

	NEED("emulated");
	NEED("arm64");
	NEED_BACKEND("direct");
	ASSERT_OK(start_set(&set, "cycles,instructions,branch-misses", 0));
	spin(1000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 2).quality);
}

TEST(nor_is_its_raw_code_through_perf)
{
	struct rawpmu_set *set;

	NEED("no-early-driver");
	NEED("emulated");
	NEED("arm64");
	NEED_BACKEND("perf");
	ASSERT_OK(start_set(&set, "r11,r10", 0));
	spin(1000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 1).quality);
}

static void *read_faults(void *set)
{
	return (void *)(uintptr_t)value_of(set, 1);
}

static void check_software(struct __test_metadata *_metadata, const char *hardware)
{
	uint64_t start = now(), values[5], elapsed;
	struct rawpmu_set *set;
	pthread_t thread;
	char events[96];
	void *faults;

	snprintf(events, sizeof(events), "task-clock,page-faults,duration_time,cs,%s", hardware);
	ASSERT_OK(rawpmu_open(&set, events, NULL));
	touch_pages();
	ASSERT_OK(rawpmu_start(set));
	touch_pages();
	/* Twice: an emulator that stalls on its way into a sleep spends it on the CPU. */
	usleep(20000);
	usleep(20000);
	ASSERT_EQ(0, pthread_create(&thread, NULL, read_faults, set));
	ASSERT_EQ(0, pthread_join(thread, &faults));
	ASSERT_OK(rawpmu_stop(set));
	elapsed = now() - start;
	touch_pages();

	ASSERT_OK(rawpmu_read_all(set, values));
	EXPECT_WITHIN(1, values[2] - 10000000, values[0]);
	EXPECT_WITHIN(PAGES, 2 * PAGES - 1, values[1]);
	EXPECT_WITHIN(PAGES, values[1], (uintptr_t)faults);
	EXPECT_WITHIN(40000000, elapsed, values[2]);
	EXPECT_WITHIN(1, 1000, values[3]);
	EXPECT_GT(values[4], 0);
	EXPECT_STREQ("ns", count_of(set, 0).unit);
	ASSERT_OK(rawpmu_reset(set) || rawpmu_read_all(set, values));
	EXPECT_EQ(0, values[0] | values[1] | values[2] | values[3] | values[4]);
}

TEST(software_events_mix_with_the_module)
{
	NEED_BACKEND("direct");
	check_software(_metadata, "cycles");
}

TEST(software_events_mix_with_perf)
{
	NEED_BACKEND("perf");
	check_software(_metadata, "cycles");
}

/* Debian's kernels deny perf to ordinary users from 3 on; others go on allowing user mode. */
TEST(software_events_count_where_perf_is_denied)
{
	put(PARANOID, "4");
	ASSERT_TRUE(become_nobody());
	check_software(_metadata, "minor-faults");
}

/* No guest has an uncore, so two made-up boxes lead to the kernel's CPU clock. */
TEST(instances_of_a_pmu_add_up)
{
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;
	uint64_t start, elapsed;

	NEED("perf-events");
	ASSERT_TRUE(shell(
		"for box in 0 1; do mkdir -p /tmp/sys/bus/event_source/devices/uncore_box_$box && cd /tmp/sys/bus/event_source/devices/uncore_box_$box && mkdir -p events format && echo %d >type && echo 0 >cpumask && echo config:0-7 >format/event && echo event=0 >events/ticks; done",
		PERF_TYPE_SOFTWARE));
	setenv("SYSFS_PATH", "/tmp/sys", 1);
	EXPECT_REFUSAL(EOPNOTSUPP, "whole package", start_set(&set, "ticks", RAWPMU_INHERIT));
	start = now();
	ASSERT_OK(rawpmu_plan_new(&plan, NULL) ||
		  rawpmu_plan_add(plan, "ticks,uncore_box_1/ticks/", RAWPMU_APPEND) ||
		  rawpmu_plan_add_cpus(plan, NULL) || rawpmu_plan_start(plan, &set));
	usleep(200000);
	ASSERT_OK(rawpmu_stop(set));
	elapsed = now() - start;

	/* The clocks start and stop in turn, so one is no measure of another. */
	EXPECT_WITHIN(200000000, elapsed, value_of(set, 1));
	EXPECT_WITHIN(2 * 200000000, 2 * elapsed, value_of(set, 0));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
}

TEST(denial_names_the_setting)
{
	struct rawpmu_set *set;

	NEED_BACKEND("perf");
	ASSERT_TRUE(put(PARANOID, "2"));
	ASSERT_TRUE(become_nobody());
	EXPECT_REFUSAL(EACCES, "perf_event_paranoid at 2", rawpmu_open(&set, "cycles:k", NULL));
	ASSERT_OK(start_set(&set, "cycles", RAWPMU_PERF_MODES));
	EXPECT_EQ(RAWPMU_USER, count_of(set, 0).mode);
}

TEST(debugging_prints_each_counter)
{
	FILE *log = tmpfile();
	struct rawpmu_set *set;
	char line[256] = "";

	NEED_BACKEND("direct");
	dup2(fileno(log), STDERR_FILENO);
	ASSERT_OK(start_set(&set, "r11", RAWPMU_DEBUG));
	rewind(log);
	fgets(line, sizeof(line), log);
	EXPECT_NE(NULL, strstr(line, "r11: direct group=0 register="));
	EXPECT_NE(NULL, strstr(line, "config=0x11"));
}

TEST_HARNESS_MAIN
