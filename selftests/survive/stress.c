// SPDX-License-Identifier: GPL-2.0-only
/*
 * Readers check every count while others, all at once and in a seeded order, plug CPUs, power them
 * down, run perf, change the policy, program counters, kill readers and reload the module.
 *
 * Usage: stress [SECONDS [THREADS [SEED]]]
 */
#include <sys/mman.h>
#include <sys/resource.h>

#include "counting.h"

#define READERS 2
#define STACK_SIZE (128 * 1024)

enum deed {
	HOTPLUG,
	POWER_DOWN,
	PERF,
	POLICY,
	PROGRAM,
	KILL,
	RELOAD,
	SET,
	REGION,
	DEEDS
};

static const char *const deed_names[DEEDS] = {
	"hotplugs", "power-downs", "perf runs", "policy changes",  "programs",
	"kills",    "reloads",	   "sets",	"checked regions",
};

static struct shared {
	long done[DEEDS], wrong, disturbed, open_now, most_open;
	int pauses; /* while it is not 0, readers close their sets */
	bool over;
	pid_t readers[READERS];
} * shared;

static bool exact, follows, possible[DEEDS];
static uint64_t slack;
static const char *event;
static long threads = 4, seed = 20261225;

#define LOAD(field) __atomic_load_n(&shared->field, __ATOMIC_RELAXED)
#define ADD(field, amount) __atomic_add_fetch(&shared->field, amount, __ATOMIC_RELAXED)

static void complain(const char *what, uint64_t got, uint64_t against)
{
	ADD(wrong, 1);
	ksft_print_msg("%s: %llu against %llu\n", what, (unsigned long long)got,
		       (unsigned long long)against);
	fflush(stdout);
}

/* Where instructions do not count, the emulator's cycles are nanoseconds. */
static void check_region(struct rawpmu_set *set, uint64_t *last, unsigned int *state)
{
	const uint64_t turns = 1 + rand_r(state) % 200000, start = now();
	uint64_t counted = count_spin(rawpmu_counter(set, 0), turns), values[2];
	uint64_t least = exact ? turns * SPIN_INSTRUCTIONS : 0;
	uint64_t most = exact ? least + slack : 8 * (now() - start) + 1000;
	bool fell = rawpmu_read_all(set, values) || values[0] < *last;
	struct rawpmu_count count = count_of(set, 0);

	if (count.quality == RAWPMU_DISTURBED && (!follows || !keeps_perf_out())) {
		ADD(disturbed, 1);
		return;
	}
	if (count.quality != RAWPMU_EXACT)
		complain("quality", count.quality, RAWPMU_EXACT);
	if (counted < least || counted > most)
		complain("region", counted, counted < least ? least : most);
	if (fell || count.value < values[0])
		complain("total", values[0], *last);
	*last = count.value;
	ADD(done[REGION], 1);
}

static void use_set(unsigned int *state)
{
	struct rawpmu_set *set;
	uint64_t last = 0;
	int err = start_set(&set, event, 0);
	long open;

	if (err) {
		/* The module may be gone, or someone else may hold the PMU, or this CPU's counters. */
		if (err != -ENODEV && err != -EBUSY && (follows || err != -ENOSPC))
			complain(rawpmu_last_error(), -err, 0);
		usleep(5000 * threads);
		return;
	}
	ADD(done[SET], 1);
	open = ADD(open_now, 1);
	if (open > LOAD(most_open))
		__atomic_store_n(&shared->most_open, open, __ATOMIC_RELAXED);
	for (long left = rand_r(state) % (25 * threads); left >= 0 && !LOAD(pauses) && !LOAD(over);
	     left--) {
		check_region(set, &last, state);
		if (rand_r(state) % 4 == 0 || threads > 100)
			usleep(rand_r(state) % (500 * threads));
		if (rand_r(state) % 16 == 0 && threads <= 100)
			pin(rand_r(state) % 2);
	}
	ADD(open_now, -1);
	rawpmu_close(set);
}

static void *read_on(void *arg)
{
	unsigned int state = (uintptr_t)arg;

	while (!LOAD(over)) {
		if (LOAD(pauses))
			usleep(2000 * threads);
		else
			use_set(&state);
	}
	return NULL;
}

static int be_reader(unsigned int state)
{
	pthread_t *all = calloc(threads / READERS, sizeof(*all));
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_SIZE);
	for (long i = 0; i < threads / READERS; i++)
		if (pthread_create(&all[i], &small, read_on, (void *)(uintptr_t)rand_r(&state)))
			_exit(1);
	for (long i = 0; i < threads / READERS; i++)
		pthread_join(all[i], NULL);
	free(all);
	return 0;
}

static pid_t spawn(int (*run)(unsigned int state), unsigned int state)
{
	pid_t child = fork();

	if (!child)
		_exit(run(state));
	return child;
}

static bool run_perf(unsigned int *state)
{
	int fds[8], count = 1 + rand_r(state) % 8;
	bool counted;

	for (int i = 0; i < count; i++)
		fds[i] = open_perf_cycles(i % 3 - 1, false);
	spin(100000);
	usleep(rand_r(state) % 20000);
	counted = perf_value(fds[0]);
	for (int i = 0; i < count; i++)
		close(fds[i]);
	return counted;
}

static bool perform(enum deed deed, unsigned int *state)
{
	switch (deed) {
	case HOTPLUG:
		return set_second_cpu(false) && !usleep(rand_r(state) % 20000) &&
		       set_second_cpu(true);
	case POWER_DOWN:
		return meddle("power_down");
	case PERF:
		return run_perf(state);
	case POLICY:
		return !rawpmu_set_access(rand_r(state) % 3);
	case PROGRAM:
		return !rawpmu_program("cycles", NULL, 0, NULL, NULL) && !usleep(5000) &&
		       !rawpmu_program_clear(NULL);
	default:
		return unload_module() && insert("rawpmu", rand_r(state) % 2 ? "access=all" : "");
	}
}

/* Open sets keep these out, so now and then the readers are asked to make room. */
static bool perform_in_a_gap(enum deed deed, unsigned int *state)
{
	uint64_t deadline = now() + UINT64_C(100000000) * (threads + 20);
	bool done = false;

	ADD(pauses, 1);
	while (!done && now() < deadline && !LOAD(over)) {
		done = perform(deed, state);
		usleep(5000);
	}
	ADD(pauses, -1);
	return done;
}

static int meddle_with(enum deed first, enum deed last, unsigned int state)
{
	uint64_t next_gap = 0;

	while (!LOAD(over)) {
		enum deed deed = first + rand_r(&state) % (last - first + 1);
		bool done;

		usleep(rand_r(&state) % 40000);
		if (!possible[deed] || deed == KILL)
			continue;
		done = perform(deed, &state);
		if (!done && deed >= PERF && deed != POLICY && now() > next_gap) {
			done = perform_in_a_gap(deed, &state);
			next_gap = now() + UINT64_C(50000000) * (threads + 4);
		}
		ADD(done[deed], done);
	}
	return 0;
}

static int meddle_with_power(unsigned int state)
{
	return meddle_with(HOTPLUG, POWER_DOWN, state);
}

static int meddle_with_perf(unsigned int state)
{
	return meddle_with(PERF, POLICY, state);
}

static int meddle_with_module(unsigned int state)
{
	return meddle_with(POLICY, RELOAD, state);
}

static bool all_have_happened(void)
{
	for (int deed = 0; deed < DEEDS; deed++)
		if (possible[deed] && !LOAD(done[deed]))
			return false;
	return true;
}

static void kill_readers_until(uint64_t end, unsigned int state)
{
	while (now() < end || !all_have_happened()) {
		pid_t *reader = &shared->readers[rand_r(&state) % READERS];
		int fate;

		for (long naps = threads > 100 ? threads / 10 : 1; naps; naps--)
			usleep(rand_r(&state) % 900000);
		kill(*reader, SIGKILL);
		fate = fate_of(*reader);
		if (fate != -SIGKILL)
			complain("a reader's end", abs(fate), SIGKILL);
		__atomic_store_n(&shared->open_now, 0, __ATOMIC_RELAXED);
		ADD(done[KILL], 1);
		*reader = spawn(be_reader, rand_r(&state));
	}
}

static void stress(long seconds)
{
	int (*const roles[])(unsigned int) = { meddle_with_power, meddle_with_perf,
					       meddle_with_module };
	unsigned int state = seed;
	pid_t meddlers[3];
	int failures = 0;

	for (int i = 0; i < READERS; i++)
		shared->readers[i] = spawn(be_reader, rand_r(&state));
	for (int i = 0; i < 3; i++)
		meddlers[i] = spawn(roles[i], rand_r(&state));
	kill_readers_until(now() + seconds * UINT64_C(1000000000), rand_r(&state));
	__atomic_store_n(&shared->over, true, __ATOMIC_RELAXED);
	for (int i = 0; i < READERS + 3; i++)
		failures += fate_of(i < READERS ? shared->readers[i] : meddlers[i - READERS]) != 0;

	for (int deed = 0; deed < DEEDS; deed++)
		ksft_print_msg("%ld %s\n", shared->done[deed], deed_names[deed]);
	ksft_print_msg("%ld regions marked disturbed; at most %ld sets at once\n",
		       shared->disturbed, shared->most_open);
	ksft_test_result(!shared->wrong && !failures,
			 "%ld wrong counts in %ld s, with %ld threads and seed %ld\n",
			 shared->wrong + failures, seconds, threads, seed);
}

int main(int argc, char **argv)
{
	static const char *const needs[] = { "pmu", "no-frozen", "smp", "no-compat" };
	const struct rlimit files = { 8192, 8192 };

	ksft_print_header();
	/* A short run is worth its time only where things really happen at once. */
	for (int i = 0; i < (argc > 1 ? 2 : 4); i++)
		if (!has_feature(needs[i]))
			ksft_exit_skip("needs %s\n", needs[i]);
	ksft_set_plan(1);
	threads = argc > 2 ? strtol(argv[2], NULL, 10) : threads;
	seed = argc > 3 ? strtol(argv[3], NULL, 10) : seed;

	exact = has_feature("exact");
	follows = has_feature("follows");
	slack = has_feature("direct-reads") ? RETRY_SLACK : 10 * RETRY_SLACK;
	event = exact ? "instructions,cycles" : "cycles,cycles";
	memset(possible, true, sizeof(possible));
	possible[HOTPLUG] = has_feature("smp");
	possible[POWER_DOWN] = has_feature("arm");
	possible[PERF] = has_feature("perf");
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	setenv("RAWPMU_BACKEND", "direct", 1);
	if (shared == MAP_FAILED || setrlimit(RLIMIT_NOFILE, &files) || !load_module())
		ksft_exit_fail_msg("cannot set up: %m\n");
	fflush(stdout);

	stress(argc > 1 ? strtol(argv[1], NULL, 10) : 2);
	ksft_finished();
}
