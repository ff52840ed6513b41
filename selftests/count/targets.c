// SPDX-License-Identifier: GPL-2.0-only
/* Sets on other threads, on processes and their children, and on CPUs. */
#include "counting.h"

#define TURNS 2000000

/* What starting and ending a thread or a program adds, at most. */
#define OVERHEAD 1000000

FIXTURE(target)
{
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;
	pthread_barrier_t barrier;
	int tids[2];
};

FIXTURE_VARIANT(target)
{
	const char *backend;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(target, direct) { "direct" };
FIXTURE_VARIANT_ADD(target, perf) { "perf" };
/* clang-format on */

FIXTURE_SETUP(target)
{
	NEED_BACKEND(variant->backend);
}

FIXTURE_TEARDOWN(target)
{
	rawpmu_close(self->set);
	rawpmu_plan_free(self->plan);
}

static int plan_work(struct rawpmu_plan **plan, uint32_t flags)
{
	struct rawpmu_options options = { sizeof(options), .flags = flags };
	int err = rawpmu_plan_new(plan, &options);

	return err ?: rawpmu_plan_add(*plan, work_event(), RAWPMU_APPEND);
}

#define EXPECT_LOOPS(loops, value)                                                         \
	EXPECT_WITHIN(has_feature("exact") ? (loops)*TURNS *SPIN_INSTRUCTIONS : 1,         \
		      has_feature("exact") ? (loops)*TURNS *SPIN_INSTRUCTIONS + OVERHEAD : \
					     UINT64_MAX,                                   \
		      value)

static void __attribute__((constructor)) just_spin(void)
{
	if (getenv("JUST_SPIN")) {
		spin(TURNS);
		_exit(0);
	}
}

static int spin_and_exec(void)
{
	spin(TURNS);
	setenv("JUST_SPIN", "1", 1);
	return execl("/proc/self/exe", "targets", NULL);
}

static void *worker(void *arg)
{
	FIXTURE_DATA(target) *self = arg;
	int position = self->tids[0] != 0;

	self->tids[position] = gettid();
	pthread_barrier_wait(&self->barrier);
	while (!__atomic_load_n(&self->set, __ATOMIC_ACQUIRE))
		usleep(1000);
	spin((position + 1UL) * TURNS);
	return NULL;
}

TEST_F(target, threads_count_apart_and_together)
{
	struct rawpmu_count count = { .size = sizeof(count) };
	struct rawpmu_set *set;
	pthread_t threads[2];

	NEED("follows");
	ASSERT_OK(plan_work(&self->plan, 0));
	pthread_barrier_init(&self->barrier, NULL, 2);
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, worker, self));
		pthread_barrier_wait(&self->barrier);
		ASSERT_OK(rawpmu_plan_add_thread(self->plan, self->tids[i]));
	}
	ASSERT_OK(rawpmu_plan_start(self->plan, &set));
	__atomic_store_n(&self->set, set, __ATOMIC_RELEASE);
	spin(TURNS);
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, pthread_join(threads[i], NULL));
		EXPECT_EQ(self->tids[i], rawpmu_target(set, i));
		ASSERT_OK(rawpmu_get_target_count(set, i, 0, &count));
		EXPECT_LOOPS(i + 1, count.value);
	}
	EXPECT_LOOPS(3, value_of(set, 0));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	ASSERT_OK(rawpmu_stop(set) || rawpmu_start(set) || rawpmu_reset(set));
	EXPECT_EQ(0, value_of(set, 0));
}

static int spin_with_a_child(void)
{
	raise(SIGSTOP);
	spin(TURNS);
	return IN_CHILD(spin_and_exec());
}

TEST_F(target, a_process_counts_with_its_children)
{
	pid_t child = fork();

	NEED("follows");
	if (!child)
		_exit(spin_with_a_child());
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	ASSERT_OK(plan_work(&self->plan, RAWPMU_INHERIT) ||
		  rawpmu_plan_add_process(self->plan, child) ||
		  rawpmu_plan_start(self->plan, &self->set));
	kill(child, SIGCONT);
	EXPECT_EQ(0, fate_of(child));
	EXPECT_LOOPS(3, value_of(self->set, 0));
	if (!strcmp(variant->backend, "direct"))
		EXPECT_TRUE(sets_drop_to(0));
}

TEST_F(target, a_command_counts_from_its_exec)
{
	ASSERT_OK(plan_work(&self->plan, RAWPMU_INHERIT | RAWPMU_FROM_EXEC) ||
		  rawpmu_plan_open(self->plan, &self->set));
	EXPECT_FALSE(may_read());
	EXPECT_EQ(0, IN_CHILD(spin_and_exec()));
	EXPECT_LOOPS(1, value_of(self->set, 0));

	NEED("follows");
	ASSERT_OK(rawpmu_stop(self->set));
	EXPECT_EQ(0, IN_CHILD(spin_and_exec()));
	ASSERT_OK(rawpmu_start(self->set) || rawpmu_reset(self->set));
	spin(TURNS);
	EXPECT_EQ(0, IN_CHILD(spin_and_exec()));
	EXPECT_LOOPS(1, value_of(self->set, 0));
}

TEST_F(target, a_cpu_counts_whatever_runs_on_it)
{
	struct rawpmu_count count = { .size = sizeof(count) };
	const int last = nr_cpus() - 1;

	NEED("privileged");
	ASSERT_TRUE(pin(0));
	ASSERT_OK(plan_work(&self->plan, 0) || rawpmu_plan_add_cpus(self->plan, NULL) ||
		  rawpmu_plan_start(self->plan, &self->set));
	EXPECT_FALSE(may_read());
	EXPECT_EQ(0, IN_CHILD(pin(last) ? spin_and_exec() : 99));
	ASSERT_OK(rawpmu_stop(self->set) || rawpmu_get_target_count(self->set, last, 0, &count));
	EXPECT_LOOPS(2, count.value);
	EXPECT_EQ(RAWPMU_EXACT, count_of(self->set, 0).quality);
}

TEST_F(target, one_that_does_not_exist_is_named)
{
	struct rawpmu_plan *cpus;

	ASSERT_OK(plan_work(&self->plan, 0) || rawpmu_plan_add_thread(self->plan, 4000000));
	EXPECT_REFUSAL(ESRCH, "4000000", rawpmu_plan_open(self->plan, &self->set));
	ASSERT_OK(plan_work(&cpus, 0) || rawpmu_plan_add_cpus(cpus, "999"));
	EXPECT_REFUSAL(ESRCH, "CPU 999", rawpmu_plan_open(cpus, &self->set));
	rawpmu_plan_free(cpus);
}

TEST_F(target, others_are_not_for_ordinary_users)
{
	NEED("disposable");
	chmod("/dev/rawpmu", 0666);
	ASSERT_OK(plan_work(&self->plan, 0) || rawpmu_plan_add_thread(self->plan, 1));
	ASSERT_TRUE(become_nobody());
	EXPECT_REFUSAL(EACCES, "as root", rawpmu_plan_open(self->plan, &self->set));
}

TEST(counting_stops_where_a_child_gains_privilege)
{
	struct rawpmu_set *set;

	NEED("follows");
	NEED_BACKEND("direct");
	ASSERT_TRUE(shell("cp /proc/%d/exe /tmp/setuid && chmod 4755 /tmp/setuid", getpid()));
	ASSERT_EQ(0, chmod("/dev/rawpmu", 0666));
	ASSERT_TRUE(become_nobody());
	ASSERT_OK(start_set(&set, work_event(), RAWPMU_INHERIT | RAWPMU_FROM_EXEC));
	setenv("JUST_SPIN", "1", 1);
	EXPECT_EQ(0, IN_CHILD(execl("/tmp/setuid", "setuid", NULL)));
	EXPECT_EQ(0, value_of(set, 0));
	EXPECT_EQ(RAWPMU_NOT_COUNTED, count_of(set, 0).quality);
}

TEST_HARNESS_MAIN
