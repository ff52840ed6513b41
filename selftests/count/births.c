// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread starts another at the worst moment: after perf has opened a group's leader on it, and
 * before the group's next event. The linker sends the library's system calls through here.
 */
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "counting.h"

#define TURNS 2000000
#define WORK ((uint64_t)TURNS * SPIN_INSTRUCTIONS)

static sem_t parent_ready, birth_due, child_born, work_due;
static pid_t parent_id;
static bool interrupted;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);

long __wrap_syscall(long number, ...)
{
	long args[5];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 5; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open && (int)args[1] == parent_id && (int)args[3] >= 0 &&
	    !interrupted) {
		interrupted = true;
		sem_post(&birth_due);
		sem_wait(&child_born);
	}
	return __real_syscall(number, args[0], args[1], args[2], args[3], args[4]);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *be_child(void *unused)
{
	sem_post(&child_born);
	sem_wait(&work_due);
	spin(TURNS);
	return NULL;
}

static void *be_parent(void *unused)
{
	pthread_t child;

	parent_id = gettid();
	sem_post(&parent_ready);
	sem_wait(&birth_due);
	pthread_create(&child, NULL, be_child, NULL);
	pthread_join(child, NULL);
	spin(TURNS);
	return NULL;
}

TEST(a_thread_that_is_born_in_the_middle_of_a_group)
{
	struct rawpmu_options options = { sizeof(options), .flags = RAWPMU_INHERIT };
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;
	pthread_t parent;

	NEED("exact");
	NEED_BACKEND("perf");
	/* So the parent hands its CPU straight to the child, which is when perf swaps events. */
	ASSERT_TRUE(pin(0));
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	ASSERT_EQ(0, sem_init(&parent_ready, 0, 0) || sem_init(&birth_due, 0, 0) ||
			     sem_init(&child_born, 0, 0) || sem_init(&work_due, 0, 0));
	ASSERT_EQ(0, pthread_create(&parent, NULL, be_parent, NULL));
	sem_wait(&parent_ready);

	ASSERT_OK(rawpmu_plan_new(&plan, &options) ||
		  rawpmu_plan_add(plan, "instructions,cycles", RAWPMU_APPEND) ||
		  rawpmu_plan_add_process(plan, 0) || rawpmu_plan_start(plan, &set));
	ASSERT_TRUE(interrupted);
	sem_post(&work_due);
	pthread_join(parent, NULL);
	ASSERT_OK(rawpmu_stop(set));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	EXPECT_WITHIN(2 * WORK, 2 * WORK + WORK / 10, value_of(set, 0));
}

TEST_HARNESS_MAIN
