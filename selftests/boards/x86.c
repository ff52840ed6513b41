// SPDX-License-Identifier: GPL-2.0-only
/* What real x86 parts, hypervisors and neighbours do. */
#include <linux/userfaultfd.h>
#include <poll.h>
#include <rawpmu/events.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "counting.h"
#include "selects.h"

#define TURNS 100000UL
#define ADAPTIVE \
	(UINT64_C(1) << 34) /* perf may set it, and the model takes it for part of the code */

/* Four instructions a turn: a load, a store and a branch among them. */
static void load_and_store(unsigned long turns)
{
	unsigned long word = 0;

	asm volatile("1: mov %1, %%rax; mov %%rax, %1; dec %0; jnz 1b"
		     : "+r"(turns), "+m"(word)
		     :
		     : "rax", "cc");
}

static int start_direct(struct rawpmu_set **set, const char *events)
{
	setenv("RAWPMU_BACKEND", "direct", 1);
	return start_set(set, events, 0);
}

TEST(the_model_counts_branches_loads_and_stores_for_linux)
{
	const char *events = has_feature("amd") ? "rc2,r129,r229" : "rc4,r81d0,r82d0";
	struct rawpmu_set *set;

	NEED("model");
	NEED("no-stuck");
	NEED("no-smt");
	NEED_BACKEND("perf");
	ASSERT_TRUE(pin(0));
	ASSERT_OK(start_set(&set, events, 0));
	load_and_store(TURNS);
	ASSERT_OK(rawpmu_stop(set));
	for (size_t i = 0; i < rawpmu_size(set); i++)
		EXPECT_WITHIN(TURNS, TURNS + 2000, value_of(set, i));
	rawpmu_close(set);
}

static int count_general_counters(void)
{
	return __builtin_popcount((uint32_t)(cpu_status(0).counters & cpu_status(1).counters));
}

/* On an unknown model too, since the events that may be choosy get the first counters. */
TEST(six_events_all_count_where_only_four_counters_take_some)
{
	struct rawpmu_set *set;

	NEED("intel");
	NEED("model");
	NEED("no-stuck");
	NEED("no-smt");
	NEED_SETS();
	if (count_general_counters() < 6) {
		EXPECT_EQ(-ENOSPC, start_direct(&set, "rc4,rc5,r4f2e,r412e,r81d0,r03d1"));
		return;
	}
	ASSERT_OK(start_direct(&set,
			       "branches,branch-misses,cache-references,cache-misses,r81d0,r03d1"));
	load_and_store(TURNS);
	ASSERT_OK(rawpmu_stop(set));
	for (size_t i = 0; i < rawpmu_size(set); i++) {
		EXPECT_LE(TURNS, value_of(set, i)) TH_LOG("%s", count_of(set, i).name);
		EXPECT_EQ(RAWPMU_EXACT, count_of(set, i).quality);
	}
	rawpmu_close(set);
}

TEST(a_zero_from_a_doubtful_counter_of_an_unknown_model_is_not_a_count)
{
	struct rawpmu_set *set;
	int counted = 0;

	NEED("unknown-constraints");
	NEED_SETS();
	ASSERT_OK(start_direct(&set, "r03d1,r03d1,r03d1,r03d1,r03d1,r03d1"));
	spin(TURNS);
	for (size_t i = 0; i < rawpmu_size(set); i++) {
		struct rawpmu_count count = count_of(set, i);

		counted += !!count.value;
		EXPECT_EQ(count.value ? RAWPMU_EXACT : RAWPMU_NOT_COUNTED, count.quality);
	}
	EXPECT_EQ(4, counted);
	rawpmu_close(set);
}

TEST(cycles_count_when_they_come_last)
{
	struct rawpmu_set *set;

	NEED("amd");
	NEED("model");
	NEED_SETS();
	ASSERT_OK(start_direct(&set, "instructions,branches,branch-misses,cycles"));
	EXPECT_EQ(MODEL_CYCLES_RATE, rate_of(set, 3));
	rawpmu_close(set);
}

TEST(perf_is_not_trusted_where_it_forgets_the_constraints)
{
	const char *events = "instructions,branches,branch-misses,cycles";
	struct rawpmu_set *set;

	NEED("lax-driver");
	NEED_SETS();
	ASSERT_OK(start_set(&set, events, 0));
	EXPECT_STREQ("direct", rawpmu_backend(set));
	rawpmu_close(set);

	setenv("RAWPMU_BACKEND", "perf", 1);
	ASSERT_OK(start_set(&set, events, 0));
	spin(TURNS);
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 3).quality);
	rawpmu_close(set);
	ASSERT_OK(start_set(&set, "instructions,cycles", 0));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 1).quality);
	rawpmu_close(set);
}

TEST(a_pmu_with_no_events_is_no_pmu)
{
	struct rawpmu_set *set;

	NEED("unavailable-events");
	NEED("no-pmu");
	EXPECT_REFUSAL(ENODEV, "no PMU", start_set(&set, "cycles", 0));
	ASSERT_TRUE(load_module());
	EXPECT_STREQ("none", machine_status().pmu);
	EXPECT_REFUSAL(ENODEV, "no PMU", start_set(&set, "r01d1", 0));
	EXPECT_REFUSAL(ENODEV, "no PMU", start_direct(&set, "instructions"));
}

TEST(an_unavailable_event_is_refused_by_name_and_marked_by_code)
{
	static const char *const backends[] = { "perf", "direct" };
	struct rawpmu_set *set;

	NEED("unavailable-events");
	NEED_SETS();
	for (size_t i = 0; i < ARRAY_SIZE(backends); i++) {
		setenv("RAWPMU_BACKEND", backends[i], 1);
		EXPECT_EQ(-EOPNOTSUPP, start_set(&set, "branch-misses", 0));
		ASSERT_OK(start_set(&set, "rc5", 0));
		spin(TURNS);
		EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 0).quality);
		rawpmu_close(set);
	}
}

TEST(an_extra_register_that_ignores_writes_is_refused)
{
	struct rawpmu_set *set;

	NEED("msr-ignored");
	NEED_SETS();
	EXPECT_REFUSAL(EOPNOTSUPP, "hypervisor",
		       start_direct(&set, "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/"));
	EXPECT_REFUSAL(EOPNOTSUPP, "hypervisor",
		       start_direct(&set, "cpu/event=0xc6,umask=1,frontend=0x11/"));
}

/* The second is the very event that the set has, so that only its count gives it away. */
TEST(precise_events_keep_the_counter_that_they_take)
{
	static const uint64_t codes[] = { 0x11, MODEL_PLAIN_EVENT };

	NEED("pebs");
	NEED_SETS();
	ASSERT_TRUE(pin(0));
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		struct perf_event_attr attr = { .size = sizeof(attr),
						.type = PERF_TYPE_RAW,
						.config = codes[i],
						.sample_period = 1ULL << 46,
						.precise_ip = 1,
						.exclude_kernel = 1 };
		struct rawpmu_set *set;
		uint64_t before;
		int fd;

		ASSERT_OK(start_direct(&set, MODEL_PLAIN_NAME));
		fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
		ASSERT_LE(0, fd);
		usleep(10000);
		before = perf_value(fd);
		spin(TURNS);
		EXPECT_WITHIN(2 * TURNS * codes[i], 3 * TURNS * model_rate(codes[i] | ADAPTIVE, 0),
			      perf_value(fd) - before);
		EXPECT_EQ(RAWPMU_DISTURBED, count_of(set, 0).quality);
		close(fd);
		rawpmu_close(set);
	}
}

TEST(events_that_leak_to_the_sibling_are_left_to_perf)
{
	struct rawpmu_set *set;

	NEED("smt");
	NEED("model");
	NEED_SETS();
	EXPECT_REFUSAL(EOPNOTSUPP, "sibling", start_direct(&set, "r01d1"));
	EXPECT_REFUSAL(EOPNOTSUPP, "sibling", rawpmu_program("r81d0", NULL, 0, NULL, NULL));
	unsetenv("RAWPMU_BACKEND");
	ASSERT_OK(start_set(&set, "r01d1", 0));
	EXPECT_STREQ("perf", rawpmu_backend(set));
	rawpmu_close(set);
}

static bool counts_host_only(void)
{
	struct selects selects;

	return read_selects(&selects) && selects.general[0] & SELECT_HOST_ONLY;
}

TEST(amd_counts_the_host_alone_while_there_may_be_guests)
{
	struct rawpmu_set *set;

	NEED("amd");
	NEED("model");
	NEED_SETS();
	ASSERT_TRUE(pin(0));
	ASSERT_TRUE(meddle("svm"));
	ASSERT_OK(start_direct(&set, "instructions"));
	EXPECT_TRUE(counts_host_only());
	EXPECT_TRUE(follows_work(set));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);

	/* With SVM off that bit stops the counter. */
	ASSERT_TRUE(meddle("svm"));
	EXPECT_EQ(RAWPMU_DISTURBED, count_of(set, 0).quality);
	ASSERT_OK(rawpmu_reset(set));
	EXPECT_FALSE(counts_host_only());
	EXPECT_TRUE(follows_work(set));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	rawpmu_close(set);
}

/* The least time for which one of the module's timers is set, in seconds. */
static double soonest_fold(void)
{
	FILE *list = fopen("/proc/timer_list", "re");
	double soonest = 1e9;
	bool ours = false;
	char line[256];

	while (list && fgets(line, sizeof(line), list)) {
		const char *left = strstr(line, "[in ");

		if (ours && left && strtod(left + 4, NULL) / 1e9 < soonest)
			soonest = strtod(left + 4, NULL) / 1e9;
		ours = strstr(line, ", fold [rawpmu],") || strstr(line, ", fold,");
	}
	if (list)
		fclose(list);
	return soonest;
}

TEST(a_set_interrupts_its_cpu_only_as_often_as_a_wrap_requires)
{
	struct rawpmu_set *set;

	NEED("model");
	NEED_SETS();
	ASSERT_TRUE(unload_module() && load_module());
	ASSERT_OK(start_direct(&set, "instructions"));
	EXPECT_WITHIN(60, 600, soonest_fold());
	rawpmu_close(set);
}

static bool confine_to_the_small_core(void)
{
	return shell(
		"cd /sys/fs/cgroup && echo +cpuset >cgroup.subtree_control && mkdir -p small && "
		"echo 1 >small/cpuset.cpus && echo %d >small/cgroup.procs",
		getpid());
}

TEST(a_hybrid_counts_when_confined_to_its_small_cores)
{
	static const char *const events[] = { "cpu_atom/cycles/", "cycles" };
	struct rawpmu_set *set;

	NEED("hybrid");
	NEED_BACKEND("perf");
	ASSERT_TRUE(confine_to_the_small_core());
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		ASSERT_OK(start_set(&set, events[i], 0));
		spin(TURNS);
		EXPECT_LE(TURNS, count_of(set, 0).value);
		EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
		rawpmu_close(set);
	}
}

TEST(a_group_is_tried_on_each_type_of_core)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = MODEL_PLAIN_EVENT,
					.pinned = 1 };
	struct rawpmu_set *set;
	FILE *type;

	NEED("hybrid");
	NEED_BACKEND("perf");
	type = fopen(FEATURE_PMUS "cpu_atom/type", "re");
	ASSERT_NE(NULL, type);
	ASSERT_EQ(1, fscanf(type, "%u", &attr.type)); /* NOLINT(cert-err34-c) */
	fclose(type);
	for (int i = 0; i < 3; i++)
		ASSERT_LE(0, syscall(SYS_perf_event_open, &attr, -1, 1, -1, 0));
	ASSERT_TRUE(pin(0));
	EXPECT_REFUSAL(ENOSPC, "3 free", start_set(&set, many_events(5), 0));
}

/* The C library's fork() would hold locks that closing the set needs. */
static void *fork_and_try_reading(void *unused)
{
	pid_t child = (pid_t)syscall(SYS_fork);

	if (!child)
		_exit(may_read());
	return (void *)(intptr_t)fate_of(child);
}

/* userfaultfd holds a fork up, once it has copied the address space, until its event is read. */
TEST(a_fork_that_outlasts_the_last_set_gets_no_access)
{
	void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *could_read;
	struct uffdio_register range = { { (uintptr_t)page, 4096 }, UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { UFFD_API, UFFD_FEATURE_EVENT_FORK };
	int events = (int)syscall(SYS_userfaultfd, O_NONBLOCK);
	struct rawpmu_set *set;
	struct uffd_msg event;
	pthread_t forker;

	NEED("exact");
	NEED_REGISTER_READS();
	NEED_BACKEND("direct");
	if (events < 0)
		SKIP(return, "needs userfaultfd");
	ASSERT_EQ(0, ioctl(events, UFFDIO_API, &api) || ioctl(events, UFFDIO_REGISTER, &range));
	ASSERT_OK(start_direct(&set, "cycles"));
	ASSERT_TRUE(may_read());
	ASSERT_EQ(0, pthread_create(&forker, NULL, fork_and_try_reading, NULL));
	ASSERT_EQ(1, poll(&(struct pollfd){ events, POLLIN }, 1, -1));
	rawpmu_close(set);
	ASSERT_EQ(sizeof(event), read(events, &event, sizeof(event)));
	pthread_join(forker, &could_read);
	EXPECT_EQ(NULL, could_read);
}

TEST_HARNESS_MAIN
