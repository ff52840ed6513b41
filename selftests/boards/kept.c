// SPDX-License-Identifier: GPL-2.0-only
/* Where the module cannot follow a thread, it keeps that on one CPU, and marks what it cannot tell. */
#include <rawpmu/harness.h>

#include "counting.h"

#define TURNS 1000000

#define EXPECT_DISTURBED(words, set)                                       \
	do {                                                               \
		struct rawpmu_count count_ = count_of(set, 0);             \
		EXPECT_EQ(RAWPMU_DISTURBED, count_.quality);               \
		EXPECT_TRUE(count_.reason &&strstr(count_.reason, words)); \
	} while (0)

FIXTURE(kept)
{
	struct rawpmu_set *set;
};

FIXTURE_VARIANT(kept)
{
	enum rawpmu_access access;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(kept, device) { RAWPMU_ACCESS_DEVICE };
FIXTURE_VARIANT_ADD(kept, read) { RAWPMU_ACCESS_READ };
/* clang-format on */

FIXTURE_SETUP(kept)
{
	NEED("no-follows");
	NEED_SETS();
	ASSERT_OK(rawpmu_set_access(variant->access));
	/* The harness's own process must have gone to sleep. */
	usleep(20000);
}

FIXTURE_TEARDOWN(kept)
{
	rawpmu_close(self->set);
}

static int nr_allowed_cpus(void)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	return CPU_COUNT(&cpus);
}

static int spin_on(int cpu)
{
	pin(cpu);
	spin(TURNS);
	return 0;
}

static pid_t start_spinner(int cpu)
{
	pid_t child = fork();

	if (child)
		return child;
	for (;;)
		spin_on(cpu);
}

static void end_spinner(pid_t child)
{
	kill(child, SIGKILL);
	fate_of(child);
}

TEST_F(kept, is_exact_alone_and_names_the_cure_for_system_calls)
{
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	EXPECT_TRUE(follows_work(self->set));
	usleep(120000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
	if (variant->access == RAWPMU_ACCESS_READ) {
		EXPECT_STREQ("register", rawpmu_read_path(self->set, 0));
		EXPECT_EQ(NULL, rawpmu_read_reason(self->set, 0));
		EXPECT_REFUSAL(EBUSY, "open sets", rawpmu_set_access(RAWPMU_ACCESS_DEVICE));
		EXPECT_TRUE(follows_work(self->set));
	} else {
		EXPECT_STREQ("system call", rawpmu_read_path(self->set, 0));
		EXPECT_NE(NULL, strstr(rawpmu_read_reason(self->set, 0), "rawpmu access read"));
		EXPECT_FALSE(may_read());
	}
}

TEST_F(kept, gets_its_cpus_back_with_its_last_set)
{
	struct rawpmu_set *second;

	NEED("smp");
	ASSERT_OK(start_set(&self->set, "cycles", 0) || start_set(&second, "cycles", 0));
	rawpmu_close(self->set);
	self->set = NULL;
	EXPECT_EQ(1, nr_allowed_cpus());
	rawpmu_close(second);
	EXPECT_EQ(2, nr_allowed_cpus());
}

static void *find_own_cpu(void *unused)
{
	struct rawpmu_set *set;
	intptr_t cpu = start_set(&set, "cycles", 0) ? -1 : sched_getcpu();

	rawpmu_close(set);
	return (void *)cpu;
}

static int is_freed(void)
{
	for (int i = 0; i < 500 && nr_allowed_cpus() == 1; i++)
		usleep(10000);
	return nr_allowed_cpus() == 2;
}

TEST_F(kept, does_not_keep_its_children_there)
{
	pthread_t thread;
	void *cpu;

	NEED("smp");
	ASSERT_OK(start_set(&self->set, "cycles", 0));
	ASSERT_EQ(0,
		  pthread_create(&thread, NULL, find_own_cpu, NULL) || pthread_join(thread, &cpu));
	EXPECT_EQ(!sched_getcpu(), (intptr_t)cpu);
	EXPECT_EQ(1, IN_CHILD(is_freed()));
	EXPECT_EQ(1, nr_allowed_cpus());
}

TEST_F(kept, is_marked_by_a_task_that_runs_there_until_a_reset)
{
	pid_t spinner;

	ASSERT_TRUE(pin(0));
	spinner = start_spinner(0);
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	usleep(20000);
	EXPECT_DISTURBED("other tasks may have run", self->set);
	end_spinner(spinner);
	ASSERT_OK(rawpmu_reset(self->set));
	usleep(20000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
}

TEST_F(kept, is_marked_by_a_task_that_came_and_went)
{
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	ASSERT_EQ(0, IN_CHILD(spin_on(sched_getcpu())));
	EXPECT_DISTURBED("other tasks may have run", self->set);
}

TEST_F(kept, is_not_marked_while_it_is_stopped)
{
	ASSERT_OK(start_set(&self->set, work_event(), 0) || rawpmu_stop(self->set));
	ASSERT_EQ(0, IN_CHILD(spin_on(sched_getcpu())));
	ASSERT_OK(rawpmu_start(self->set));
	usleep(20000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
}

TEST_F(kept, is_not_marked_by_a_task_on_another_cpu)
{
	pid_t spinner;

	NEED("smp");
	ASSERT_TRUE(pin(1));
	spinner = start_spinner(1);
	usleep(20000);
	ASSERT_TRUE(pin(0));
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	usleep(50000);
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
	end_spinner(spinner);
}

TEST_F(kept, is_marked_by_any_switch_in_kernel_mode)
{
	ASSERT_OK(start_set(&self->set, "cycles:uk", 0));
	usleep(1000);
	EXPECT_DISTURBED("other tasks may have run", self->set);
}

TEST_F(kept, is_marked_for_as_long_as_it_is_elsewhere)
{
	NEED("smp");
	ASSERT_TRUE(pin(0));
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	ASSERT_TRUE(pin(1));
	value_of(self->set, 0);
	ASSERT_OK(rawpmu_reset(self->set));
	EXPECT_DISTURBED("left the CPU", self->set);
	ASSERT_TRUE(pin(0));
	ASSERT_OK(rawpmu_reset(self->set));
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
}

TEST_F(kept, is_marked_when_its_cpu_goes_offline)
{
	NEED("smp");
	ASSERT_TRUE(pin(1));
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	ASSERT_TRUE(set_second_cpu(false) && set_second_cpu(true) && pin(1));
	EXPECT_DISTURBED("left the CPU", self->set);
	EXPECT_TRUE(follows_work(self->set));
}

TEST_F(kept, counts_a_command_from_its_exec_and_marks_that)
{
	ASSERT_OK(start_set(&self->set, work_event(), RAWPMU_INHERIT | RAWPMU_FROM_EXEC));
	ASSERT_EQ(0, IN_CHILD(spin_on(sched_getcpu())));
	EXPECT_EQ(0, value_of(self->set, 0));
	ASSERT_TRUE(shell("true"));
	EXPECT_LT(0, value_of(self->set, 0));
	ASSERT_OK(rawpmu_reset(self->set));
	EXPECT_DISTURBED("other tasks may have run", self->set);
}

static void *sleep_for_ever(void *unused)
{
	pause();
	return NULL;
}

TEST_F(kept, counts_the_cpu_of_several_threads_once_and_marks_that)
{
	struct rawpmu_plan *plan;
	pthread_t thread;

	NEED("exact");
	for (int i = 0; i < 8; i++)
		ASSERT_EQ(0, pthread_create(&thread, NULL, sleep_for_ever, NULL));
	ASSERT_OK(rawpmu_plan_new(&plan, NULL) ||
		  rawpmu_plan_add(plan, "instructions", RAWPMU_APPEND) ||
		  rawpmu_plan_add_process(plan, 0) || rawpmu_plan_start(plan, &self->set));
	spin(TURNS);
	EXPECT_WITHIN(2 * TURNS, 3 * TURNS, value_of(self->set, 0));
	EXPECT_DISTURBED("other tasks may have run", self->set);
	rawpmu_plan_free(plan);
}

TEST_F(kept, shows_an_ordinary_user_no_other_task_by_default)
{
	ASSERT_EQ(0, chmod("/dev/rawpmu", 0666));
	ASSERT_TRUE(become_nobody());
	if (variant->access == RAWPMU_ACCESS_READ) {
		EXPECT_EQ(0, start_set(&self->set, "cycles", 0));
	} else {
		EXPECT_REFUSAL(EACCES, "rawpmu access read", start_set(&self->set, "cycles", 0));
	}
}

/* Every call runs the same instructions, and every fourth lets the spinner in. */
static void sometimes_sleep(void *calls)
{
	struct timespec times[] = { { 0, 100000 }, { -1 }, { -1 }, { -1 } };

	syscall(SYS_nanosleep, &times[(*(unsigned int *)calls)++ % 4], NULL);
}

TEST_F(kept, has_the_harness_drop_the_calls_that_another_task_got_into)
{
	struct rawpmu_harness_options options = { sizeof(options), .samples = 60 };
	const struct rawpmu_result *row;
	struct rawpmu_results *results;
	unsigned int calls = 0;
	pid_t spinner;

	NEED("exact");
	spinner = start_spinner(0);
	ASSERT_OK(rawpmu_measure(&results, "instructions:u", sometimes_sleep, &calls, &options));
	end_spinner(spinner);
	row = rawpmu_results_at(results, 0);
	EXPECT_EQ(RAWPMU_EXACT, row->quality);
	EXPECT_LE(15, row->nr_dropped);
	EXPECT_WITHIN(1, 100, row->max);
	rawpmu_results_free(results);
}

TEST_HARNESS_MAIN
