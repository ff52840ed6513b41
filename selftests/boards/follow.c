// SPDX-License-Identifier: GPL-2.0-only
/* What each way of following tasks must get right, though each has other means to see it. */
#include <sys/mman.h>
#ifdef __aarch64__
#include <linux/kvm.h>
#endif

#include "counting.h"

#define TURNS 1000000
#define COMMAND (RAWPMU_INHERIT | RAWPMU_FROM_EXEC)
#define SCRIPT "/tmp/follow-script"
#define GARBAGE "/tmp/follow-garbage"

FIXTURE(follow)
{
	struct rawpmu_set *set;
};

FIXTURE_SETUP(follow)
{
	NEED("follows");
	NEED_BACKEND("direct");
}

FIXTURE_TEARDOWN(follow)
{
	rawpmu_close(self->set);
}

static int fail_to_exec(void)
{
	execl(GARBAGE, GARBAGE, NULL);
	spin(TURNS);
	return errno != ENOEXEC;
}

TEST_F(follow, an_exec_that_fails_neither_starts_nor_ends_a_set)
{
	struct rawpmu_set *command;

	ASSERT_TRUE(shell("echo garbage >%s && chmod +x %s", GARBAGE, GARBAGE));
	ASSERT_OK(start_set(&self->set, work_event(), 0) || start_set(&command, "cycles", COMMAND));
	EXPECT_EQ(0, fail_to_exec());
	EXPECT_EQ(0, IN_CHILD(fail_to_exec()));
	EXPECT_TRUE(follows_work(self->set));
	EXPECT_EQ(0, value_of(command, 0));
	rawpmu_close(command);
}

TEST_F(follow, a_script_is_counted_from_its_interpreters_start)
{
	ASSERT_TRUE(shell("printf '#!/bin/sh\\nexit 7\\n' >%s && chmod +x %s", SCRIPT, SCRIPT));
	ASSERT_OK(start_set(&self->set, work_event(), COMMAND));
	EXPECT_EQ(7, IN_CHILD(execl(SCRIPT, SCRIPT, NULL)));
	EXPECT_LT(0, value_of(self->set, 0));
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
}

/* The kernel finds that it cannot store the descriptor only when the child is nearly made. */
static int fail_to_fork(int go)
{
	const unsigned long clone_pidfd = 0x1000;
	char byte;

	if (read(go, &byte, 1) != 1)
		return 99;
	for (int i = 0; i < 10; i++)
		if (!syscall(SYS_clone, clone_pidfd | SIGCHLD, NULL, (void *)8, NULL, NULL))
			_exit(0);
	while (wait(NULL) > 0)
		;
	return 0;
}

TEST_F(follow, a_fork_that_fails_leaves_no_task_to_wait_for)
{
	struct rawpmu_options options = { sizeof(options), .flags = RAWPMU_INHERIT };
	struct rawpmu_plan *plan;
	pid_t child;
	int go[2];

	ASSERT_EQ(0, pipe(go));
	child = fork();
	if (!child)
		_exit(fail_to_fork(go[0]));
	ASSERT_OK(rawpmu_plan_new(&plan, &options) ||
		  rawpmu_plan_add(plan, "cycles", RAWPMU_APPEND) ||
		  rawpmu_plan_add_process(plan, child) || rawpmu_plan_start(plan, &self->set));
	ASSERT_EQ(1, write(go[1], "", 1));
	EXPECT_EQ(0, fate_of(child));
	EXPECT_TRUE(sets_drop_to(0));
	rawpmu_plan_free(plan);
}

static int spin_and_yield(void)
{
	for (int i = 0; i < 100; i++) {
		spin(TURNS / 100);
		sched_yield();
	}
	return 0;
}

/* The twin has just the sets that the shell has, but has not run a new program. */
static int exec_beside_a_twin(void)
{
	struct rawpmu_set *set;
	pid_t twin;

	if (start_set(&set, "instructions", COMMAND))
		return 99;
	twin = fork();
	if (!twin)
		_exit(spin_and_yield());
	if (!shell("for i in 1 2 3 4 5; do usleep 1; done") || fate_of(twin))
		return 98;
	return value_of(set, 0) / (TURNS * SPIN_INSTRUCTIONS);
}

TEST_F(follow, related_tasks_that_take_turns_keep_their_own_state)
{
	NEED("no-unfiltered");
	NEED("exact");
	ASSERT_TRUE(pin(0));
	EXPECT_EQ(0, IN_CHILD(exec_beside_a_twin()));
}

static int exit_with_much_memory(void)
{
	return mmap(NULL, 64 << 20, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED ||
	       raise(SIGSTOP);
}

/* Freeing the memory takes long enough for the task to be preempted in the middle of its exit. */
TEST_F(follow, a_task_is_counted_to_the_end_of_its_exit)
{
	uint64_t counts[2];

	NEED("no-secure");
	NEED("exact");
	ASSERT_TRUE(pin(0));
	for (int crowded = 0; crowded < 2; crowded++) {
		struct rawpmu_plan *plan;
		pid_t child = fork();

		if (!child)
			_exit(exit_with_much_memory());
		ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
		ASSERT_OK(rawpmu_plan_new(&plan, NULL) ||
			  rawpmu_plan_add(plan, "instructions:uk", RAWPMU_APPEND) ||
			  rawpmu_plan_add_thread(plan, child) ||
			  rawpmu_plan_start(plan, &self->set));
		kill(child, SIGCONT);
		while (!waitpid(child, NULL, crowded ? WNOHANG : 0))
			usleep(50);
		counts[crowded] = value_of(self->set, 0);
		rawpmu_plan_free(plan);
		rawpmu_close(self->set);
		self->set = NULL;
	}
	/* Newer kernels end perf's events, and so its way of following, before the memory goes. */
	EXPECT_LT(counts[0] / 2, counts[1]);
}

TEST_F(follow, no_program_can_open_the_modules_own_perf_event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	FILE *type = fopen(FEATURE_PMUS "rawpmu/type", "re");

	NEED("no-tracepoints");
	NEED("no-armv7");
	NEED("perf-events");
	if (!type) {
		EXPECT_STREQ("notifier", machine_status().follows_by);
		return;
	}
	ASSERT_EQ(1, fscanf(type, "%u", &attr.type));
	fclose(type);
	EXPECT_EQ(-1, syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
}

#ifdef __aarch64__
/* Runs a guest whose only instruction is a branch to itself. */
static int run_guest(int started)
{
	int machine = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0);
	int cpu = ioctl(machine, KVM_CREATE_VCPU, 0);
	uint32_t *code = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region memory = { .memory_size = getpagesize(),
						      .userspace_addr = (uintptr_t)code };
	struct kvm_vcpu_init init;

	*code = 0x14000000;
	if (ioctl(machine, KVM_SET_USER_MEMORY_REGION, &memory) ||
	    ioctl(machine, KVM_ARM_PREFERRED_TARGET, &init) ||
	    ioctl(cpu, KVM_ARM_VCPU_INIT, &init) || write(started, "", 1) != 1)
		return 1;
	return ioctl(cpu, KVM_RUN, 0);
}

TEST_F(follow, a_reader_may_take_the_cpu_from_a_kvm_guest)
{
	int started[2];
	pid_t guest;
	char byte;

	NEED("kvm");
	ASSERT_TRUE(pin(0) && !pipe(started));
	guest = fork();
	if (!guest)
		_exit(run_guest(started[1]));
	close(started[1]);
	ASSERT_EQ(1, read(started[0], &byte, 1));
	ASSERT_OK(start_set(&self->set, work_event(), 0));
	for (int i = 0; i < 20; i++) {
		usleep(2000);
		EXPECT_TRUE(may_read());
	}
	kill(guest, SIGKILL);
	EXPECT_EQ(-SIGKILL, fate_of(guest));
}
#endif

TEST_HARNESS_MAIN
