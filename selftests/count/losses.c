// SPDX-License-Identifier: GPL-2.0-only
/* Each way in which a count can lose work: the value that is left, its reason, and the cure. */
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "eviction.h"

#define TURNS 2000000
#define WORK ((uint64_t)TURNS * SPIN_INSTRUCTIONS)
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define PRIVILEGED "/tmp/privileged"

#define EXPECT_MARKED(wanted, words, count)                                         \
	do {                                                                        \
		struct rawpmu_count marked_ = (count);                              \
		EXPECT_EQ(wanted, marked_.quality);                                 \
		EXPECT_TRUE(marked_.reason &&strstr(marked_.reason, words))         \
		TH_LOG("its reason: %s", marked_.reason ? marked_.reason : "none"); \
	} while (0)

#define EXPECT_EXACT(count)                             \
	do {                                            \
		struct rawpmu_count exact_ = count;     \
		EXPECT_EQ(RAWPMU_EXACT, exact_.quality) \
		TH_LOG("%s", exact_.reason);            \
	} while (0)

FIXTURE(loss)
{
	struct rawpmu_set *set;
};

FIXTURE_VARIANT(loss)
{
	const char *backend;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(loss, direct) { "direct" };
FIXTURE_VARIANT_ADD(loss, perf) { "perf" };
/* clang-format on */

FIXTURE_SETUP(loss)
{
	NEED("exact");
	NEED_BACKEND(variant->backend);
	ASSERT_TRUE(pin(0));
}

FIXTURE_TEARDOWN(loss)
{
	rawpmu_close(self->set);
}

/* What this program does when a test runs it again. */
static void __attribute__((constructor)) play_part(void)
{
	const char *part = getenv("PART");

	if (!part)
		return;
	if (!strcmp(part, "spin"))
		spin(TURNS);
	if (!strcmp(part, "stop"))
		raise(SIGSTOP);
	_exit(0);
}

static pid_t start_program(const char *path, const char *part)
{
	pid_t child = fork();

	if (child)
		return child;
	setenv("PART", part, 1);
	_exit(execl(path, "losses", NULL));
}

static bool run_program(const char *path, const char *part)
{
	return !fate_of(start_program(path, part));
}

static int start_on_cpus(struct rawpmu_set **set, const char *events, uint32_t flags)
{
	struct rawpmu_options options = { sizeof(options), .flags = flags };
	struct rawpmu_plan *plan;
	int err = rawpmu_plan_new(&plan, &options) ||
		  rawpmu_plan_add(plan, events, RAWPMU_APPEND) ||
		  rawpmu_plan_add_cpus(plan, NULL) || rawpmu_plan_start(plan, set);

	rawpmu_plan_free(plan);
	return err;
}

static struct rawpmu_count count_on(const struct rawpmu_set *set, size_t target, size_t event)
{
	struct rawpmu_count count = { .size = sizeof(count), .quality = UINT32_MAX };

	rawpmu_get_target_count(set, target, event, &count);
	return count;
}

/* On older kernels, only a group's leader can be read once its CPU has been offline. */
static bool hotplug_loses_siblings(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.read_format = PERF_FORMAT_GROUP };
	int leader = (int)syscall(SYS_perf_event_open, &attr, -1, 1, -1, 0);
	int sibling = (int)syscall(SYS_perf_event_open, &attr, -1, 1, leader, 0);
	uint64_t group[3];
	bool lost = set_second_cpu(false) && set_second_cpu(true) &&
		    read(sibling, group, sizeof(group)) == sizeof(group);

	close(sibling);
	close(leader);
	return lost;
}

TEST_F(loss, a_cpu_that_goes_offline_and_comes_back)
{
	bool direct = !strcmp(variant->backend, "direct");
	int nr_readable;

	NEED("smp");
	nr_readable = !direct && hotplug_loses_siblings() ? 1 : 2;
	ASSERT_OK(start_on_cpus(&self->set, "instructions:u,cycles:u,cpu-clock", 0));
	ASSERT_TRUE(pin(1));
	spin(TURNS);
	ASSERT_TRUE(set_second_cpu(false) && set_second_cpu(true) && pin(1));
	spin(TURNS);

	EXPECT_EXACT(count_on(self->set, 0, 0));
	EXPECT_MARKED(RAWPMU_PARTIAL, "offline", count_on(self->set, 1, 2));
	if (nr_readable == 1)
		EXPECT_MARKED(RAWPMU_NOT_COUNTED, "offline", count_on(self->set, 1, 1));
	for (int event = 0; event < nr_readable; event++) {
		uint64_t work = (event + 1) * WORK * (direct ? 2 : 1);

		EXPECT_WITHIN(work, work + WORK, count_on(self->set, 1, event).value);
		if (direct)
			EXPECT_EXACT(count_of(self->set, event));
		else
			EXPECT_MARKED(RAWPMU_PARTIAL, "offline", count_of(self->set, event));
	}
}

TEST_F(loss, a_cpu_that_comes_online_late)
{
	NEED("smp");
	ASSERT_TRUE(set_second_cpu(false));
	ASSERT_OK(start_on_cpus(&self->set, "instructions:u", 0));
	ASSERT_TRUE(set_second_cpu(true));
	EXPECT_EXACT(count_on(self->set, 0, 0));
	EXPECT_MARKED(RAWPMU_PARTIAL, "came online", count_of(self->set, 0));
}

TEST_F(loss, a_cpu_that_comes_and_goes_between_two_checks)
{
	NEED("smp");
	ASSERT_TRUE(set_second_cpu(false));
	ASSERT_OK(start_on_cpus(&self->set, "instructions:u", 0));
	EXPECT_EXACT(count_of(self->set, 0));
	ASSERT_TRUE(set_second_cpu(true) && pin(1));
	spin(TURNS);
	usleep(50000);
	ASSERT_TRUE(pin(0) && set_second_cpu(false));
	EXPECT_MARKED(RAWPMU_PARTIAL, "came online", count_of(self->set, 0));
	ASSERT_OK(rawpmu_reset(self->set));
	spin(TURNS);
	EXPECT_EXACT(count_of(self->set, 0));
	ASSERT_TRUE(set_second_cpu(true));
}

/* That shows once the scheduler's clock has moved, and an emulator's may stall. */
static void enable_events(void)
{
	struct timespec before, now;

	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
	do {
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while (now.tv_nsec == before.tv_nsec);
}

TEST_F(loss, a_program_that_pauses_perfs_events)
{
	NEED("perf-events");
	for (uint32_t flags = 0; flags <= RAWPMU_INHERIT; flags += RAWPMU_INHERIT) {
		rawpmu_close(self->set);
		ASSERT_OK(start_set(&self->set, "instructions,task-clock", flags));
		prctl(PR_TASK_PERF_EVENTS_DISABLE);
		spin(TURNS);
		enable_events();
		EXPECT_MARKED(RAWPMU_DISTURBED, "prctl", count_of(self->set, 1));
		if (!strcmp(variant->backend, "perf")) {
			EXPECT_MARKED(RAWPMU_DISTURBED, "prctl", count_of(self->set, 0));
		} else {
			EXPECT_EXACT(count_of(self->set, 0));
			EXPECT_GE(value_of(self->set, 0), WORK);
		}

		ASSERT_OK(rawpmu_reset(self->set));
		EXPECT_EXACT(count_of(self->set, 1));
		/* It shows only while the scheduler's clock moves, which an emulator's may not. */
		for (int i = 0; i < 100 && count_of(self->set, 1).quality == RAWPMU_EXACT; i++) {
			ASSERT_OK(rawpmu_start(self->set));
			prctl(PR_TASK_PERF_EVENTS_DISABLE);
			usleep(1000);
			ASSERT_OK(rawpmu_stop(self->set));
		}
		EXPECT_MARKED(RAWPMU_DISTURBED, "prctl", count_of(self->set, 1));

		ASSERT_OK(rawpmu_reset(self->set));
		enable_events();
		EXPECT_MARKED(RAWPMU_DISTURBED, "prctl", count_of(self->set, 1));
	}
}

TEST_F(loss, hotplug_after_the_stop_spoils_nothing)
{
	NEED("smp");
	ASSERT_OK(start_on_cpus(&self->set, "instructions:u,cycles:u", 0));
	ASSERT_TRUE(pin(1));
	spin(TURNS);
	ASSERT_OK(rawpmu_stop(self->set));
	ASSERT_TRUE(set_second_cpu(false) && set_second_cpu(true));
	EXPECT_EXACT(count_of(self->set, 0));
	if (!strcmp(variant->backend, "perf") && hotplug_loses_siblings()) {
		EXPECT_MARKED(RAWPMU_NOT_COUNTED, "offline", count_on(self->set, 1, 1));
		return;
	}
	EXPECT_EXACT(count_of(self->set, 1));
	EXPECT_WITHIN(2 * WORK, 3 * WORK, value_of(self->set, 1));
}

TEST(an_evicted_set_never_falls_and_can_go_on)
{
	struct eviction eviction;
	struct rawpmu_set *set;
	uint64_t before;

	NEED("exact");
	NEED_BACKEND("perf");
	ASSERT_OK(start_set(&set, "instructions", 0));
	spin(TURNS);
	before = value_of(set, 0);
	evict_all(&eviction);
	spin(TURNS);
	EXPECT_WITHIN(before, before + WORK / 2, value_of(set, 0));
	EXPECT_REFUSAL(EBUSY, "have been taken", rawpmu_start(set));
	end_eviction(&eviction);

	ASSERT_OK(rawpmu_start(set));
	EXPECT_TRUE(follows_work(set));
	ASSERT_OK(rawpmu_stop(set) || rawpmu_start(set));
	EXPECT_MARKED(RAWPMU_PARTIAL, "pinned event", count_of(set, 0));
	ASSERT_OK(rawpmu_reset(set));
	spin(TURNS);
	EXPECT_EXACT(count_of(set, 0));
	EXPECT_WITHIN(WORK, WORK + WORK / 10, value_of(set, 0));
}

TEST(a_reset_that_finds_no_counter_still_restarts_the_rest)
{
	struct eviction eviction;
	struct rawpmu_set *set;

	NEED("exact");
	NEED_BACKEND("perf");
	ASSERT_OK(start_set(&set, "cycles:D,instructions,task-clock", RAWPMU_MULTIPLEX));
	evict_all(&eviction);
	EXPECT_REFUSAL(EBUSY, "have been taken", rawpmu_reset(set));
	end_eviction(&eviction);
	while (count_of(set, 2).value < 30000000)
		spin(TURNS);
	EXPECT_MARKED(RAWPMU_NOT_COUNTED, "pinned event", count_of(set, 0));
	EXPECT_GT(value_of(set, 1), 0);
}

#define BRIEF_TURNS 200000
#define SHORT_THREADS 500

static void *spin_briefly(void *unused)
{
	spin(BRIEF_TURNS);
	return NULL;
}

/* Only a clock that counts instructions makes an estimate by time a fair one. */
TEST_F(loss, short_threads_give_every_group_its_turn)
{
	const uint64_t work = (uint64_t)SHORT_THREADS * BRIEF_TURNS * SPIN_INSTRUCTIONS;

	if (!strcmp(variant->backend, "perf"))
		NEED("no-old-times");
	NEED("follows");
	NEED("arm");
	ASSERT_OK(start_set(&self->set, many_events(8), RAWPMU_MULTIPLEX | RAWPMU_INHERIT));
	for (int i = 0; i < SHORT_THREADS; i++) {
		pthread_t thread;

		ASSERT_EQ(0, pthread_create(&thread, NULL, spin_briefly, NULL));
		ASSERT_EQ(0, pthread_join(thread, NULL));
	}
	ASSERT_OK(rawpmu_stop(self->set));
	for (int i = 0; i < 8; i++) {
		struct rawpmu_count count = count_of(self->set, i);

		EXPECT_MARKED(RAWPMU_SCALED, "turns", count);
		EXPECT_WITHIN(work * 0.95, work * 1.05,
			      (double)count.value * count.time_enabled / count.time_running);
	}
}

TEST_F(loss, a_privileged_program_is_missed_for_as_long_as_it_lives)
{
	pid_t child;

	NEED("follows");
	ASSERT_TRUE(shell("cp /proc/%d/exe %s", getpid(), PRIVILEGED));
	ASSERT_EQ(0, chown(PRIVILEGED, 0, 900) || chmod(PRIVILEGED, 02755));
	chmod("/dev/rawpmu", 0666);
	put(PARANOID, "2");
	ASSERT_TRUE(become_nobody());
	ASSERT_OK(start_set(&self->set, "instructions", RAWPMU_INHERIT | RAWPMU_FROM_EXEC));
	child = start_program(PRIVILEGED, "stop");
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	EXPECT_MARKED(RAWPMU_NOT_COUNTED, "setuid", count_of(self->set, 0));

	ASSERT_OK(rawpmu_reset(self->set));
	ASSERT_TRUE(run_program("/proc/self/exe", "spin"));
	EXPECT_MARKED(RAWPMU_PARTIAL, "setuid", count_of(self->set, 0));

	kill(child, SIGCONT);
	ASSERT_EQ(0, fate_of(child));
	/* The module lets go of a task at its last context switch. */
	usleep(100000);
	ASSERT_OK(rawpmu_reset(self->set));
	ASSERT_TRUE(run_program("/proc/self/exe", "spin"));
	/* perf does not tell whether it has left children behind. */
	if (!strcmp(variant->backend, "perf"))
		EXPECT_MARKED(RAWPMU_PARTIAL, "setuid", count_of(self->set, 0));
	else
		EXPECT_EXACT(count_of(self->set, 0));
	EXPECT_WITHIN(WORK, WORK + WORK / 4, value_of(self->set, 0));
}

/* Each mapping of code makes a record of about 60 bytes. */
static void fill_records(struct rawpmu_set *set, int wakeup)
{
	for (int i = 0; i < 3000; i++) {
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
		if (wakeup >= 0 && poll(&(struct pollfd){ wakeup, POLLIN }, 1, 0))
			count_of(set, 0);
	}
}

TEST(lost_records_matter_only_after_an_exec)
{
	struct rawpmu_set *set;

	NEED("perf-events");
	ASSERT_TRUE(pin(0));
	ASSERT_OK(start_set(&set, "page-faults", RAWPMU_INHERIT));
	fill_records(set, -1);
	EXPECT_EQ(0, IN_CHILD(0));
	EXPECT_EXACT(count_of(set, 0));
	ASSERT_TRUE(run_program("/proc/self/exe", "nothing"));
	EXPECT_MARKED(RAWPMU_PARTIAL, "overflowed", count_of(set, 0));

	ASSERT_OK(rawpmu_reset(set));
	fill_records(set, rawpmu_wakeup_open(set));
	ASSERT_TRUE(run_program("/proc/self/exe", "nothing"));
	EXPECT_EXACT(count_of(set, 0));
}

TEST(with_no_memory_to_lock_an_exec_is_marked)
{
	/* perf allows three full rings for each online CPU, and an offline one needs its own too. */
	size_t with_full_rings = 3 * sysconf(_SC_NPROCESSORS_ONLN) / sysconf(_SC_NPROCESSORS_CONF);
	struct rawpmu_set *sets[32];
	size_t count = 0;

	NEED("perf-events");
	put(PARANOID, "2");
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0 }));
	ASSERT_TRUE(become_nobody());
	do {
		ASSERT_OK(start_set(&sets[count], "page-faults", RAWPMU_INHERIT));
		EXPECT_EQ(0, IN_CHILD(0));
		EXPECT_EXACT(count_of(sets[count], 0));
		ASSERT_TRUE(run_program("/proc/self/exe", "nothing"));
	} while (count_of(sets[count], 0).quality == RAWPMU_EXACT && ++count < ARRAY_SIZE(sets));
	/* With large pages, what is left then holds no smaller ring. */
	ASSERT_GE(count, with_full_rings + (getpagesize() == 4096));
	ASSERT_LT(count, ARRAY_SIZE(sets));
	EXPECT_MARKED(RAWPMU_PARTIAL, "ulimit -l", count_of(sets[count], 0));
}

TEST_F(loss, a_moment_on_the_other_type_of_core)
{
	NEED("hybrid");
	ASSERT_TRUE(pin(1));
	ASSERT_OK(start_set(&self->set, "cpu_atom/instructions/,instructions", 0));
	spin(20 * TURNS);
	EXPECT_EXACT(count_of(self->set, 0));
	ASSERT_TRUE(pin(0) && pin(1));
	EXPECT_MARKED(RAWPMU_PARTIAL, "core", count_of(self->set, 0));
	EXPECT_EXACT(count_of(self->set, 1));

	ASSERT_OK(rawpmu_reset(self->set));
	spin(TURNS);
	EXPECT_EXACT(count_of(self->set, 0));
}

static int leave_an_orphan(void)
{
	pid_t orphan = start_program("/proc/self/exe", "stop");

	return waitpid(orphan, NULL, WUNTRACED) != orphan;
}

/* Returns once its child has exited, which the kernel then forgets. */
static int ignore_a_child(void)
{
	signal(SIGCHLD, SIG_IGN);
	for (int i = 0; i < 5; i++)
		fate_of(start_program("/proc/self/exe", "spin"));
	return 0;
}

/* The guests have Debian's kernels, which can deny perf to ordinary users outright. */
#define DENY_PERF()                           \
	do {                                  \
		NEED("emulated");             \
		NEED("exact");                \
		NEED_BACKEND("direct");       \
		put(PARANOID, "4");           \
		chmod("/dev/rawpmu", 0666);   \
		ASSERT_TRUE(become_nobody()); \
	} while (0)

TEST(without_perf_a_child_must_be_waited_for)
{
	const uint32_t command = RAWPMU_INHERIT | RAWPMU_FROM_EXEC;
	struct rawpmu_set *set;

	NEED("deniable");
	NEED("follows");
	DENY_PERF();
	ASSERT_OK(start_set(&set, "task-clock,instructions", command));
	ASSERT_TRUE(run_program("/proc/self/exe", "spin"));
	EXPECT_MARKED(RAWPMU_PARTIAL, "SUBREAPER", count_of(set, 0));

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	ASSERT_OK(rawpmu_reset(set));
	ASSERT_TRUE(run_program("/proc/self/exe", "spin"));
	EXPECT_EXACT(count_of(set, 0));
	ASSERT_EQ(0, IN_CHILD(ignore_a_child()));
	EXPECT_MARKED(RAWPMU_PARTIAL, "nobody had waited for", count_of(set, 0));

	ASSERT_OK(rawpmu_reset(set));
	ASSERT_EQ(0, IN_CHILD(leave_an_orphan()));
	EXPECT_MARKED(RAWPMU_PARTIAL, "nobody had waited for", count_of(set, 0));
	EXPECT_EXACT(count_of(set, 1));
}

#define LATECOMERS 40

struct latecomers {
	pthread_t threads[LATECOMERS];
	pthread_barrier_t go;
};

static void *spin_when_told(void *go)
{
	pthread_barrier_wait(go);
	return spin_briefly(NULL);
}

static void *start_latecomers(void *arg)
{
	struct latecomers *late = arg;

	for (int i = 0; i < LATECOMERS; i++) {
		pthread_create(&late->threads[i], NULL, spin_when_told, &late->go);
		usleep(500);
	}
	return NULL;
}

TEST_F(loss, threads_that_are_born_while_the_set_opens)
{
	const uint64_t work = (uint64_t)BRIEF_TURNS * SPIN_INSTRUCTIONS * LATECOMERS;
	struct rawpmu_options options = { sizeof(options), .flags = RAWPMU_INHERIT };
	struct latecomers late;
	struct rawpmu_plan *plan;
	pthread_t parent;

	NEED("follows");
	pthread_barrier_init(&late.go, NULL, LATECOMERS + 1);
	ASSERT_OK(rawpmu_plan_new(&plan, &options) ||
		  rawpmu_plan_add(plan, "instructions,cycles", RAWPMU_APPEND));
	ASSERT_EQ(0, pthread_create(&parent, NULL, start_latecomers, &late));
	ASSERT_OK(rawpmu_plan_add_process(plan, 0) || rawpmu_plan_open(plan, &self->set));
	pthread_join(parent, NULL);

	ASSERT_OK(rawpmu_start(self->set));
	pthread_barrier_wait(&late.go);
	for (int i = 0; i < LATECOMERS; i++)
		pthread_join(late.threads[i], NULL);
	ASSERT_OK(rawpmu_stop(self->set));
	EXPECT_EXACT(count_of(self->set, 0));
	/* Each thread is a fortieth of the work. */
	EXPECT_WITHIN(work, work + work / LATECOMERS - 1, value_of(self->set, 0));
}

TEST_F(loss, a_pinned_event_keeps_its_counter_while_others_take_turns)
{
	char events[4200];

	snprintf(events, sizeof(events), "%s,cycles:D", many_events(14));
	ASSERT_OK(start_on_cpus(&self->set, events, RAWPMU_MULTIPLEX));
	while (count_on(self->set, 0, 0).time_enabled < 50000000)
		spin(TURNS);
	ASSERT_OK(rawpmu_stop(self->set));
	EXPECT_EXACT(count_of(self->set, 14));
	for (int i = 0; i < 14; i++)
		EXPECT_EQ(RAWPMU_SCALED, count_of(self->set, i).quality);
}

TEST_HARNESS_MAIN
