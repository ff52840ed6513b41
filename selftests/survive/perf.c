// SPDX-License-Identifier: GPL-2.0-only
/* Reading while perf starts, stops and rotates, and under each of its switches. */
#include <sys/mman.h>

#include "counting.h"

#define READS 10000000
#define ROTATING 10
#define CLOSER "armv8pmu_disable_user_access_ipi"
#define RDPMC_SWITCH "/sys/bus/event_source/devices/cpu/rdpmc"

FIXTURE(churn)
{
	pthread_t thread;
	int reader, rounds;
	bool done;
};

static int open_on_reader(int reader, int cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .config = PERF_COUNT_HW_CPU_CYCLES };

	/* Arm's request for user access, which makes its driver write PMUSERENR. */
	attr.config1 = has_feature("arm") && cpu < 0 ? 2 : 0;
	return syscall(SYS_perf_event_open, &attr, reader, cpu, -1, 0);
}

static void *run_perf(void *arg)
{
	/* The function that closes the registers cannot be probed in every kernel. */
	bool may_close = !has_feature("arm64") ||
			 feature_line("/sys/kernel/debug/kprobes/list", CLOSER, "");
	FIXTURE_DATA(churn) *self = arg;

	while (!__atomic_load_n(&self->done, __ATOMIC_RELAXED)) {
		int round = __atomic_fetch_add(&self->rounds, 1, __ATOMIC_RELAXED);
		int fds[ROTATING], count = round % 3 ? ROTATING : 1;
		void *page;

		put("/proc/sys/kernel/perf_user_access", round % 4 < 2 || !may_close ? "1" : "0");
		for (int i = 0; i < count; i++)
			fds[i] = round % 2 ? open_on_reader(self->reader, -1) :
					     open_on_reader(-1, 0);
		page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fds[0], 0);
		usleep(10000);
		munmap(page, getpagesize());
		for (int i = 0; i < count; i++)
			close(fds[i]);
		usleep(2000);
	}
	return NULL;
}

FIXTURE_SETUP(churn)
{
	NEED("perf");
	NEED("no-compat");
	NEED_BACKEND("direct");
	self->reader = gettid();
	ASSERT_TRUE(pin(0));
}

FIXTURE_TEARDOWN(churn)
{
}

static bool has_gone_on_enough(FIXTURE_DATA(churn) * self, long reads)
{
	return reads >= READS && __atomic_load_n(&self->rounds, __ATOMIC_RELAXED) > 12;
}

static bool stop_perf(FIXTURE_DATA(churn) * self)
{
	__atomic_store_n(&self->done, true, __ATOMIC_RELAXED);
	return !pthread_join(self->thread, NULL);
}

TEST_F_TIMEOUT(churn, bare_reads_never_trap, 100)
{
	NEED("open-policies");
	ASSERT_OK(rawpmu_set_access(has_feature("armv7") ? RAWPMU_ACCESS_ALL : RAWPMU_ACCESS_READ));
	ASSERT_EQ(0, pthread_create(&self->thread, NULL, run_perf, self));
	for (long reads = 0; !has_gone_on_enough(self, reads); reads++)
		read_any_register();
	ASSERT_TRUE(stop_perf(self));
	EXPECT_TRUE(may_read());
	if (has_feature("arm"))
		EXPECT_GT(bare_spin(31, 100000), 0);
}

TEST_F_TIMEOUT(churn, a_set_stays_right_or_says_so, 100)
{
	const struct rawpmu_counter *counter;
	struct rawpmu_set *set;
	const int step = has_feature("direct-reads") ? 1 : 20; /* a system call is slow */
	uint64_t last = 0;
	long falls = 0;

	ASSERT_OK(start_set(&set, work_event(), 0));
	counter = rawpmu_counter(set, 0);
	ASSERT_EQ(0, pthread_create(&self->thread, NULL, run_perf, self));
	for (long reads = 0; !has_gone_on_enough(self, reads); reads += step) {
		uint64_t value = rawpmu_read(counter);

		falls += value < last;
		last = value;
	}
	ASSERT_TRUE(stop_perf(self));
	if (!keeps_perf_out() && count_of(set, 0).quality == RAWPMU_DISTURBED)
		return;
	EXPECT_EQ(0, falls);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_TRUE(follows_work(set));
	if (has_feature("exact"))
		EXPECT_GT(last, READS * UINT64_C(10));
}

TEST_F(churn, perf_counts_rightly_under_an_open_policy)
{
	struct rawpmu_set *set;

	NEED("open-policies");
	setenv("RAWPMU_BACKEND", "perf", 1);
	ASSERT_OK(start_set(&set, work_event(), 0));
	for (int i = 0; i < 4; i++) {
		uint64_t before = value_of(set, 0);

		ASSERT_OK(rawpmu_set_access(i % 2 ? RAWPMU_ACCESS_DEVICE : RAWPMU_ACCESS_ALL));
		EXPECT_WITHIN(1, INT32_MAX, value_of(set, 0) - before);
		EXPECT_TRUE(follows_work(set));
	}
}

static void *yield_often(void *unused)
{
	for (int i = 0; i < 5000; i++)
		sched_yield();
	return NULL;
}

TEST(each_setting_of_the_rdpmc_switch_counts)
{
	static const char *const settings[] = { "0", "2", "1" };
	struct rawpmu_set *set;
	pthread_t thread;

	NEED("direct-reads");
	NEED("x86");
	NEED("perf");
	NEED("no-hybrid");
	NEED_SETS();
	ASSERT_TRUE(pin(0));
	for (int i = 0; i < 6; i++) {
		setenv("RAWPMU_BACKEND", i % 2 ? "perf" : "direct", 1);
		ASSERT_TRUE(put(RDPMC_SWITCH, settings[i / 2]));
		ASSERT_OK(start_set(&set, work_event(), 0));
		EXPECT_STREQ(i / 2 ? "register" : "system call", rawpmu_read_path(set, 0));
		ASSERT_EQ(0, pthread_create(&thread, NULL, yield_often, NULL));
		yield_often(NULL);
		ASSERT_EQ(0, pthread_join(thread, NULL));
		EXPECT_TRUE(follows_work(set));
		rawpmu_close(set);
	}
}

TEST(opening_to_all_names_the_rdpmc_switch)
{
	NEED("x86");
	NEED("perf");
	NEED("no-hybrid");
	NEED_MODULE();
	ASSERT_TRUE(put(RDPMC_SWITCH, "0"));
	EXPECT_REFUSAL(EOPNOTSUPP, "cpu/rdpmc", rawpmu_set_access(RAWPMU_ACCESS_ALL));
	ASSERT_TRUE(put(RDPMC_SWITCH, "1"));
	EXPECT_FALSE(may_read());
}

TEST(a_set_that_is_overwritten_says_so)
{
	struct rawpmu_set *set;

	NEED_BACKEND("direct");
	ASSERT_TRUE(meddle("zap") && pin(0));
	ASSERT_OK(start_set(&set, many_events(1), 0));
	EXPECT_EQ(quality_of_many(RAWPMU_EXACT), count_of(set, 0).quality);
	ASSERT_TRUE(meddle("zap"));
	EXPECT_EQ(RAWPMU_DISTURBED, count_of(set, 0).quality);
}

TEST_HARNESS_MAIN
