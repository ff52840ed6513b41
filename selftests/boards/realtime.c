// SPDX-License-Identifier: GPL-2.0-only
/* Benchmark machines give a CPU to one real-time task, and let it have all of that. */
#include <sys/mman.h>
#include <sys/utsname.h>

#include "counting.h"

#define RT_RUNTIME "/proc/sys/kernel/sched_rt_runtime_us"
#define SPINNER_SECONDS 30
#define CHILDREN 600

struct spinner {
	int priority;
	volatile bool spinning, told_to_stop;
	volatile bool gave_up; /* something was still waiting for it */
};

FIXTURE(spinner)
{
	struct spinner shared;
	pthread_t thread, idler;
};

/*
 * An idle CPU hands its timers to a busy one, and delayed work then waits for that CPU's worker.
 * SRCU stalls in that way with the module or without.
 */
static void *keep_the_first_cpu_busy(void *arg)
{
	struct spinner *spinner = arg;

	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }))
		abort();
	while (!spinner->told_to_stop)
		spin(100000);
	return NULL;
}

static void *hog_the_second_cpu(void *arg)
{
	uint64_t end = now() + SPINNER_SECONDS * UINT64_C(1000000000);
	struct spinner *spinner = arg;

	if (!pin(1) ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ spinner->priority }))
		abort();
	spinner->spinning = true;
	while (!spinner->told_to_stop && !spinner->gave_up) {
		spin(100000);
		spinner->gave_up = now() > end;
	}
	/* The kernel's log then shows what is waiting. */
	if (spinner->gave_up)
		put("/proc/sysrq-trigger", "w");
	return NULL;
}

/*
 * Older kernels leave all of a CPU's softirqs to ksoftirqd once that is runnable. If it then never
 * runs, RCU stalls for the whole machine, with the module or without. 6.1 does so, and 6.12 does not.
 */
static bool ksoftirqd_must_run(void)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, "6.12") < 0;
}

static bool schedule_second_ksoftirqd(int policy)
{
	struct sched_param param = { sched_get_priority_max(policy) };

	for (pid_t pid = 2; pid < getpid(); pid++) {
		char path[32], name[32] = "";
		FILE *file;

		snprintf(path, sizeof(path), "/proc/%d/comm", pid);
		file = fopen(path, "re");
		if (!file)
			continue;
		fgets(name, sizeof(name), file);
		fclose(file);
		if (!strcmp(name, "ksoftirqd/1\n"))
			return !sched_setscheduler(pid, policy, &param);
	}
	return false;
}

FIXTURE_SETUP(spinner)
{
	NEED("smp");
	NEED("emulated");
	NEED("deadline");
	ASSERT_TRUE(pin(0));
	NEED_SETS();
	setenv("RAWPMU_BACKEND", "direct", 1);
	ASSERT_TRUE(put(RT_RUNTIME, "-1"));
	self->shared.priority = sched_get_priority_max(SCHED_FIFO);
	if (ksoftirqd_must_run()) {
		ASSERT_TRUE(schedule_second_ksoftirqd(SCHED_FIFO));
		self->shared.priority--;
	}
	ASSERT_EQ(0, pthread_create(&self->idler, NULL, keep_the_first_cpu_busy, &self->shared));
	/* SRCU stalls on any kernel, if one of its grace periods is still using that CPU's worker. */
	usleep(500000);
	ASSERT_EQ(0, pthread_create(&self->thread, NULL, hog_the_second_cpu, &self->shared));
	while (!self->shared.spinning)
		usleep(1000);
}

FIXTURE_TEARDOWN(spinner)
{
	if (!self->shared.spinning)
		return;
	EXPECT_FALSE(self->shared.gave_up);
	self->shared.told_to_stop = true;
	pthread_join(self->thread, NULL);
	pthread_join(self->idler, NULL);
	put(RT_RUNTIME, "950000");
	schedule_second_ksoftirqd(SCHED_OTHER);
}

TEST_F(spinner, does_not_hold_up_a_change_of_access)
{
	NEED("open-policies");
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	EXPECT_TRUE(may_read());
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_DEVICE));
}

TEST_F(spinner, does_not_hold_up_a_program)
{
	ASSERT_OK(rawpmu_program("cycles", NULL, 0, NULL, NULL));
	ASSERT_OK(rawpmu_program_clear(NULL));
}

TEST_F(spinner, does_not_hold_up_its_sibling_or_the_module)
{
	struct rawpmu_set *set;

	ASSERT_OK(start_set(&set, work_event(), 0));
	EXPECT_TRUE(follows_work(set));
	rawpmu_close(set);
	EXPECT_TRUE(unload_module());
	EXPECT_TRUE(load_module());
}

/* A real-time kernel cannot allocate as a task forks, and complains in its log if we try. */
TEST(a_real_time_task_may_fork_many_children)
{
	struct rawpmu_set *set;

	NEED("follows");
	NEED("emulated");
	ASSERT_TRUE(pin(0));
	NEED_BACKEND("direct");
	ASSERT_OK(start_set(&set, work_event(), RAWPMU_INHERIT));
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 10 }));
	for (int i = 0; i < CHILDREN; i++) {
		pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

		if (!child)
			_exit(0);
		ASSERT_EQ(0, fate_of(child));
	}
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	rawpmu_close(set);
}

TEST_HARNESS_MAIN
