// SPDX-License-Identifier: GPL-2.0-only
/* Who may touch the registers, and what they find there. */
#include "counting.h"
#include "uapi/rawpmu.h"

FIXTURE(policy){};

FIXTURE_SETUP(policy)
{
	NEED_MODULE();
	if (has_feature("x86"))
		NEED("tracepoints");
	setenv("RAWPMU_BACKEND", "direct", 1);
}

FIXTURE_TEARDOWN(policy)
{
}

static bool may_read_everywhere(void)
{
	bool may = true;

	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		may &= pin(cpu) && may_read();
	return may;
}

static bool may_read_anywhere(void)
{
	bool may = false;

	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		may |= pin(cpu) && may_read();
	return may;
}

/* Runs this program again, which then only tells whether it may read. */
static int exec_and_read(void)
{
	setenv("JUST_READ", "1", 1);
	return execl("/proc/self/exe", "access", NULL);
}

static void __attribute__((constructor)) just_read(void)
{
	if (getenv("JUST_READ"))
		_exit(may_read());
}

TEST_F(policy, opens_and_closes_for_old_and_new_programs)
{
	EXPECT_FALSE(may_read_anywhere());
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	EXPECT_TRUE(may_read_everywhere());
	EXPECT_EQ(1, IN_CHILD(become_nobody() && may_read_everywhere()));
	EXPECT_EQ(1, IN_CHILD(exec_and_read()));
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_DEVICE));
	EXPECT_FALSE(may_read_anywhere());
	EXPECT_EQ(0, IN_CHILD(exec_and_read()));
}

TEST_F(policy, closes_at_unload)
{
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	EXPECT_TRUE(may_read_everywhere());
	ASSERT_TRUE(unload_module());
	EXPECT_FALSE(may_read_anywhere());
}

#ifndef __x86_64__
static void write_register(void)
{
#ifdef __aarch64__
	asm volatile("msr pmcntenclr_el0, xzr");
#else
	asm volatile("mcr p15, 0, %0, c9, c12, 2" : : "r"(0));
#endif
}

TEST_F(policy, read_runs_the_cycle_counter_and_forbids_writes)
{
	NEED("armv8");
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_READ));
	EXPECT_GT(bare_spin(RAWPMU_CYCLE_REGISTER, 100000), 0);
	EXPECT_FALSE(survives(write_register));
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	EXPECT_TRUE(survives(write_register));
}

TEST_F(policy, lets_sets_leave_the_cycle_counter_to_everyone)
{
	struct rawpmu_set *set;

	NEED_SETS();
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	ASSERT_OK(start_set(&set, "cycles", 0));
	EXPECT_GT(count_spin(rawpmu_counter(set, 0), 100000), 0);
	ASSERT_OK(rawpmu_stop(set));
	EXPECT_GT(bare_spin(RAWPMU_CYCLE_REGISTER, 100000), 0);
}
#endif

static int tries_changes(void)
{
	return (rawpmu_set_access(RAWPMU_ACCESS_ALL) != -EACCES) +
	       (rawpmu_program_clear(NULL) != -EACCES) +
	       !strstr(rawpmu_last_error(), "CAP_PERFMON") +
	       (rawpmu_program("cycles", NULL, 0, NULL, NULL) >= 0) +
	       (strcmp(machine_status().holder, "none") != 0);
}

TEST_F(policy, is_not_for_ordinary_users_to_change)
{
	EXPECT_EQ(0, IN_CHILD(become_nobody() ? tries_changes() : 99));
}

TEST_F(policy, takes_root_in_a_user_namespace_for_an_outsider)
{
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;

	NEED("namespaces");
	NEED_SETS();
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	EXPECT_EQ(0, tries_changes());
	if (!has_feature("armv7"))
		EXPECT_REFUSAL(EACCES, "CAP_PERFMON", rawpmu_open(&set, "cycles:k", NULL));
	ASSERT_OK(rawpmu_plan_new(&plan, NULL) || rawpmu_plan_add(plan, "cycles", RAWPMU_APPEND) ||
		  rawpmu_plan_add_cpus(plan, "0"));
	EXPECT_REFUSAL(EACCES, "CAP_PERFMON", rawpmu_plan_open(plan, &set));
}

TEST_F(policy, gives_a_set_access_and_nobody_else)
{
	struct rawpmu_set *set;

	NEED("direct-reads");
	NEED_SETS();
	ASSERT_OK(start_set(&set, "cycles", 0));
	EXPECT_TRUE(may_read_everywhere());
	EXPECT_EQ(0, IN_CHILD(may_read_anywhere()));
	EXPECT_EQ(0, IN_CHILD(exec_and_read()));
	rawpmu_close(set);
	EXPECT_FALSE(may_read_anywhere());
}

static int opens_a_set_and_execs(void)
{
	struct rawpmu_set *set;

	if (start_set(&set, "cycles", 0))
		return 99;
	for (int fd = 3; fd < 32; fd++)
		fcntl(fd, F_SETFD, 0);
	return exec_and_read();
}

TEST_F(policy, takes_access_away_at_exec_though_the_descriptor_is_kept)
{
	NEED_SETS();
	EXPECT_EQ(0, IN_CHILD(opens_a_set_and_execs()));
}

TEST_F(policy, never_pulls_the_registers_from_under_a_set)
{
	struct rawpmu_set *set;

	NEED("follows");
	NEED_SETS();
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	ASSERT_OK(start_set(&set, work_event(), 0));
	for (int i = 0; i < 3; i++) {
		ASSERT_OK(rawpmu_set_access(i % 2 ? RAWPMU_ACCESS_ALL : RAWPMU_ACCESS_DEVICE));
		EXPECT_TRUE(follows_work(set));
	}
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
}

/* Our own set is stopped, so whatever is in a register is somebody else's. */
static int sees_leftovers(void)
{
	uint64_t counters = cpu_status(0).counters, seen = 0;
	struct rawpmu_set *set;

	if (rawpmu_open(&set, "cycles", NULL))
		return 99;
	for (int slot = 0; slot < RPMU_SLOT_EXTRA; slot++)
		if (counters >> slot & 1 &&
		    (has_feature("armv7") || sizeof(long) == 8 || slot == 31))
			seen |= rawpmu_bare_read(RPMU_REGISTER(slot));
	return seen != 0;
}

TEST_F(policy, wipes_counters_between_owners)
{
	struct rawpmu_set *set, *other;

	NEED("direct-reads");
	NEED_SETS();
	ASSERT_TRUE(pin(0));
	ASSERT_OK(start_set(&set, "cycles", 0) || start_set(&other, many_events(2), 0));
	spin(100000);
	EXPECT_EQ(0, IN_CHILD(sees_leftovers()));
}

TEST_F(policy, lets_an_ordinary_user_with_the_device_count)
{
	struct rawpmu_set *set;

	NEED("follows");
	NEED_SETS();
	put("/proc/sys/kernel/perf_event_paranoid", "4");
	if (has_feature("deniable"))
		unsetenv("RAWPMU_BACKEND");
	EXPECT_EQ(0, IN_CHILD(!become_nobody() || rawpmu_open(&set, "cycles", NULL) != -EACCES ||
			      !strstr(rawpmu_last_error(), "group rawpmu")));
	ASSERT_EQ(0, chmod(RPMU_DEVICE, 0666));
	EXPECT_EQ(0, IN_CHILD(!become_nobody() || start_set(&set, work_event(), 0) ||
			      strcmp(rawpmu_backend(set), "direct") || !follows_work(set)));
	put("/proc/sys/kernel/perf_event_paranoid", "2");
}

TEST_F(policy, keeps_kernel_mode_for_the_privileged)
{
	const int refusal = has_feature("armv7") ? 0 : EACCES;
	struct rawpmu_set *set;

	NEED("follows");
	NEED_SETS();
	ASSERT_EQ(0, chmod(RPMU_DEVICE, 0666));
	EXPECT_EQ(refusal, IN_CHILD(become_nobody() ? -rawpmu_open(&set, "cycles:k", NULL) : 99));
	ASSERT_TRUE(put("/sys/module/rawpmu/parameters/kernel", "1"));
	EXPECT_EQ(0, IN_CHILD(become_nobody() ? -rawpmu_open(&set, "cycles:k", NULL) : 99));
}

TEST_HARNESS_MAIN
