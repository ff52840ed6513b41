// SPDX-License-Identifier: GPL-2.0-only
/*
 * scenarios [COUNT [FIRST_SEED]]: counts known work through drawn upsets. Every value must be right,
 * or marked with a true reason.
 */
#include <sys/mman.h>

#include "eviction.h"
#include "scenario.h"

#define DEFAULT_COUNT 80

/* The guests' drivers know no more of Intel's version 6, and may switch the rest off at any exec. */
#define MAX_GROUP_SIZE 8

struct run {
	const struct scenario *scenario;
	struct rawpmu_set *set;
	struct worker worker;
	struct truth truth;
	int cpu; /* that the worker is on */
	uint64_t last[MAX_EVENTS];
};

/* Values by their quality, over all scenarios, which each run in a child. */
static unsigned long *tally;

static bool fail(const char *step)
{
	printf("# cannot %s: %s (%s)\n", step, rawpmu_last_error(), strerror(errno));
	return false;
}

static bool move(struct run *run, int cpu)
{
	run->cpu = cpu;
	run->truth.ran_on_big_core |= !cpu;
	return give_order(&run->worker, cpu ? MOVE_TO_CPU_1 : MOVE_TO_CPU_0);
}

static bool never_fell(struct run *run)
{
	for (size_t i = 0; i < run->scenario->nr_events; i++) {
		uint64_t value = value_of(run->set, i);

		/* perf makes anything of registers that were lost. */
		if (value < run->last[i] && count_of(run->set, i).quality != RAWPMU_DISTURBED) {
			printf("# event %zu fell from %llu to %llu\n", i,
			       (unsigned long long)run->last[i], (unsigned long long)value);
			return false;
		}
		run->last[i] = value;
	}
	return true;
}

static bool work(struct run *run, enum order order)
{
	run->truth.units += order == WORK || run->scenario->target >= CHILDREN;
	return give_order(&run->worker, order) && never_fell(run);
}

static bool work_while_evicted(struct run *run)
{
	struct eviction eviction;
	bool worked;

	evict_all(&eviction);
	worked = work(run, WORK);
	end_eviction(&eviction);
	return worked;
}

/* A worker that loses its CPU is put on the other. */
static bool come_back(struct run *run)
{
	run->truth.ran_on_big_core = true;
	return move(run, 1);
}

static bool befall(struct run *run, enum upset upset)
{
	run->truth.befell[upset] = true;
	switch (upset) {
	case HOTPLUG:
		return set_second_cpu(false) && set_second_cpu(true) && come_back(run);
	case SUSPEND:
		return shell("../common/suspend") && come_back(run);
	case EVICTION:
		return work_while_evicted(run);
	case EXEC:
		return give_order(&run->worker, RUN_EXEC);
	case EXIT:
		return work(run, WORK_IN_CHILD) && give_order(&run->worker, QUIT);
	case SHORT_THREADS:
		return work(run, WORK_IN_THREADS);
	case PRIVILEGE:
		return give_order(&run->worker, RUN_PRIVILEGED);
	default:
		return move(run, !run->cpu);
	}
}

static int add_target(struct rawpmu_plan *plan, const struct run *run)
{
	switch (run->scenario->target) {
	case TASK:
		return rawpmu_plan_add_thread(plan, run->worker.pid);
	case CHILDREN:
		return rawpmu_plan_add_process(plan, run->worker.pid);
	case CPUS:
		return rawpmu_plan_add_cpus(plan, NULL);
	default:
		return 0;
	}
}

static bool open_set(struct run *run)
{
	const struct scenario *scenario = run->scenario;
	struct rawpmu_options options = { sizeof(options), scenario->backend,
					  .max_group_size = MAX_GROUP_SIZE };
	struct rawpmu_plan *plan;

	if (scenario->multiplexed)
		options.flags |= RAWPMU_MULTIPLEX;
	if (scenario->target == CHILDREN || scenario->target == COMMAND)
		options.flags |= RAWPMU_INHERIT;
	if (scenario->target == COMMAND)
		options.flags |= RAWPMU_FROM_EXEC;
	if (scenario->unprivileged && seteuid(NOBODY))
		return fail("give up root");
	if (rawpmu_plan_new(&plan, &options) ||
	    rawpmu_plan_add(plan, scenario->list, RAWPMU_APPEND) || add_target(plan, run) ||
	    rawpmu_plan_start(plan, &run->set))
		return fail("start the set");
	return !seteuid(0);
}

static bool begin(struct run *run)
{
	enum target target = run->scenario->target;

	if (!has_feature("follows")) {
		if (rawpmu_set_access(run->scenario->access))
			return fail("choose the policy");
		/* Our parent must not run in what counts the whole CPU. */
		usleep(10000);
	}
	if (!move(run, run->scenario->first_cpu))
		return fail("choose a CPU");
	if (target == THREAD)
		return open_set(run);
	if (target != COMMAND)
		return start_worker(&run->worker) && open_set(run);
	return open_set(run) && start_worker(&run->worker) && give_order(&run->worker, RUN_EXEC);
}

static bool judge_all(const struct run *run)
{
	bool passed = true;

	for (size_t i = 0; i < run->scenario->nr_events; i++) {
		struct rawpmu_count count = { .size = sizeof(count) };

		if (rawpmu_get_count(run->set, i, &count))
			return fail("read a count");
		passed &= is_right_or_marked(run->scenario, &run->truth, i, &count);
		tally[count.quality]++;
	}
	return passed;
}

/* A reset forgets every loss but those that go on. */
static bool reset(struct run *run)
{
	struct truth *truth = &run->truth;

	*truth = (struct truth){
		.befell[HOTPLUG] = truth->befell[HOTPLUG] || truth->befell[SUSPEND],
		.befell[PRIVILEGE] = truth->befell[PRIVILEGE],
		/* A command's events run from its exec, and so cannot be started afresh. */
		.befell[EVICTION] = truth->befell[EVICTION] && run->scenario->target == COMMAND,
		.ran_on_big_core = !run->cpu,
	};
	memset(run->last, 0, sizeof(run->last));
	return !rawpmu_reset(run->set) || fail("reset the set");
}

static bool play(const struct scenario *scenario)
{
	struct run run = { scenario };

	if (!begin(&run) || !work(&run, WORK))
		return false;
	for (size_t i = 0; i < scenario->nr_upsets; i++) {
		if (!befall(&run, scenario->upsets[i]))
			return fail("bring the upset about");
		if (scenario->resumes && rawpmu_start(run.set))
			return fail("start the set again");
	}
	if (!run.truth.befell[EXIT] && !work(&run, WORK))
		return false;
	if (scenario->resets && !(judge_all(&run) && reset(&run) && work(&run, WORK)))
		return false;
	if (rawpmu_stop(run.set))
		return fail("stop the set");
	if (!never_fell(&run) || !judge_all(&run))
		return false;
	rawpmu_close(run.set);
	return !run.worker.pid || run.truth.befell[EXIT] || give_order(&run.worker, QUIT);
}

static void prepare(void)
{
	static const char *const needs[] = { "pmu", "exact" };

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (!has_feature(needs[i]))
			ksft_exit_skip("needs %s\n", needs[i]);
	tally = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	put("/proc/sys/kernel/perf_user_access", "1");
	if (tally == MAP_FAILED || !load_module() || chmod("/dev/rawpmu", 0666) ||
	    !shell("cp /proc/%d/exe %s", getpid(), PRIVILEGED_WORKER) ||
	    chown(PRIVILEGED_WORKER, NOBODY, NOBODY) || chmod(PRIVILEGED_WORKER, 04755))
		ksft_exit_fail_msg("cannot prepare the machine: %s\n", strerror(errno));
}

int main(int argc, char **argv)
{
	unsigned int count = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_COUNT;
	unsigned int first = argc > 2 ? strtoul(argv[2], NULL, 10) : 1, failed = 0;

	if (argc > 1 && !strcmp(argv[1], "--serve"))
		return serve();
	setlinebuf(stdout);
	ksft_print_header();
	prepare();
	ksft_set_plan(1);
	for (unsigned int seed = first; seed < first + count; seed++) {
		struct scenario scenario;

		draw(&scenario, seed);
		if (!IN_CHILD(!play(&scenario)))
			continue;
		printf("# seed %u failed:\n", seed);
		describe(&scenario);
		failed++;
		sets_drop_to(0);
	}
	printf("# %u scenarios, %u failed; values:", count, failed);
	for (int quality = 0; quality <= RAWPMU_NOT_COUNTED; quality++)
		printf(" %lu %s", tally[quality], rawpmu_quality_name(quality));
	printf("\n");
	ksft_test_result(count && !failed, "every value is right or marked\n");
	ksft_finished();
}
