// SPDX-License-Identifier: MIT
/* rawpmu stat: opens a set, counts each run or interval, and hands the results to output.c. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "command.h"
#include "support.h"
#include "runs.h"
#include "terminal.h"
#include "util/system.h"
#include "watch.h"

struct session {
	struct request request;
	struct output output;
	struct watch watch;
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;
	struct rawpmu_results *since; /* where the delay or the last interval ended */
	struct runs runs;
};

static int add_targets(const struct request *request, struct rawpmu_plan *plan)
{
	if (counts_cpus(request))
		return rawpmu_plan_add_cpus(plan, request->cpus);
	for (size_t i = 0; i < request->nr_tasks; i++) {
		int err;

		if (request->whole_processes)
			err = rawpmu_plan_add_process(plan, request->tasks[i]);
		else
			err = rawpmu_plan_add_thread(plan, request->tasks[i]);
		if (err)
			return err;
	}
	return 0;
}

/*
 * A command is counted through a set on our own thread, which it inherits and which starts at its
 * exec. Unlike a set on another task, that needs no privilege.
 */
static int make_plan(const struct request *request, struct rawpmu_plan **plan)
{
	struct rawpmu_options options = {
		.size = sizeof(options),
		.backend = request->backend,
		.flags = RAWPMU_MULTIPLEX | RAWPMU_TOLERANT | RAWPMU_PERF_MODES,
	};

	if (!counts_cpus(request))
		options.flags |= RAWPMU_INHERIT;
	if (!has_targets(request))
		options.flags |= RAWPMU_FROM_EXEC;
	if (request->verbose)
		options.flags |= RAWPMU_DEBUG;
	if (rawpmu_plan_new(plan, &options))
		return library_error();
	if (request->events && rawpmu_plan_add(*plan, request->events, RAWPMU_APPEND))
		return library_error();
	if (rawpmu_plan_add_metrics(*plan, request->metrics, RAWPMU_APPEND))
		return library_error();
	if (add_targets(request, *plan))
		return library_error();
	/* Some metrics are constants on this machine. */
	if (!rawpmu_plan_size(*plan) && rawpmu_plan_add(*plan, "duration_time", RAWPMU_APPEND))
		return library_error();
	return EXIT_SUCCESS;
}

/* Replaces @session->since with what has been counted after it. */
static int advance(struct session *session, double seconds)
{
	const struct request *request = &session->request;
	struct rawpmu_results_options options = {
		.size = sizeof(options),
		.name = request->name,
		.metrics = request->metrics,
		.since = session->since,
		.seconds = seconds,
	};
	struct rawpmu_results *results;

	if (request->per_target && counts_cpus(request))
		options.flags = RAWPMU_PER_CPU;
	else if (request->per_target && request->nr_tasks)
		options.flags = RAWPMU_PER_THREAD;
	if (rawpmu_results_take(&results, session->set, &options))
		return library_error();
	rawpmu_results_free(session->since);
	session->since = results;
	if (rawpmu_results_describe(results, request->label, NULL))
		return library_error();
	return EXIT_SUCCESS;
}

static int count_intervals(struct session *session)
{
	double interval = (double)session->request.interval_ms / 1e3;
	double start = rp_now();

	for (;;) {
		bool ended = ends_before(&session->watch, next_interval(start, interval));
		double seconds = rp_now() - start;
		int status = advance(session, seconds);

		if (status)
			return status;
		status = write_output(&session->output, session->since, seconds);
		if (status || ended)
			return status;
	}
}

static int count_to_the_end(struct session *session)
{
	ends_before(&session->watch, INFINITY);
	if (rawpmu_stop(session->set))
		return library_error();
	if (advance(session, 0))
		return EXIT_FAILURE;
	/* A run that was cut short would spoil the mean. */
	if (session->watch.supervisor.stop_signal && session->runs.count)
		return EXIT_SUCCESS;
	if (add_run(&session->runs, &session->since))
		return library_error();
	return EXIT_SUCCESS;
}

static int write_total(struct session *session)
{
	struct rawpmu_results *total;
	int status = EXIT_SUCCESS;

	if (take_total(&session->runs, &total))
		status = library_error();
	else if (total)
		status = write_output(&session->output, total, 0);
	rawpmu_results_free(total);
	return status;
}

static int count(struct session *session)
{
	const struct request *request = &session->request;
	int status = open_output(&session->output);

	if (status)
		return status;
	if (has_targets(request) && rawpmu_start(session->set))
		return library_error();
	if (request->command) {
		const struct child child = { .command = request->command };

		status = supervisor_start(&session->watch.supervisor, &child);
		if (status)
			return status;
	}
	if (request->delay_ms) {
		ends_before(&session->watch, rp_now() + (double)request->delay_ms / 1e3);
		status = advance(session, 0);
		if (status)
			return status;
	}
	if (request->interval_ms)
		return count_intervals(session);
	return count_to_the_end(session);
}

static void close_set(struct session *session)
{
	unwatch_set(&session->watch);
	rawpmu_close(session->set);
	session->set = NULL;
}

static int prepare_set(struct session *session)
{
	if (session->set) {
		if (rawpmu_reset(session->set))
			return library_error();
		return EXIT_SUCCESS;
	}
	if (rawpmu_plan_open(session->plan, &session->set))
		return library_error();
	return watch_set(&session->watch, session->set);
}

static int run_once(struct session *session)
{
	int status = prepare_set(session);

	if (!status)
		status = count(session);
	/* A set on running tasks stays open, to keep the threads and children that it has inherited. */
	if (!session->request.nr_tasks)
		close_set(session);
	rawpmu_results_free(session->since);
	session->since = NULL;
	return status;
}

/* Returns our own status. @command_status gets the first failure of the command, if any. */
static int repeat_runs(struct session *session, int *command_status)
{
	struct supervisor *supervisor = &session->watch.supervisor;
	unsigned long runs = session->request.runs;

	for (unsigned long run = 1; run <= runs && !supervisor->stop_signal; run++) {
		int status, child_status;

		if (runs > 1)
			show_progress("run %lu of %lu", run, runs);
		status = run_once(session);
		child_status = supervisor_finish(supervisor);
		if (status)
			return status;
		if (!*command_status)
			*command_status = child_status;
	}
	return EXIT_SUCCESS;
}

static int run_all(struct session *session)
{
	const struct request *request = &session->request;
	int status, command_status = EXIT_SUCCESS;

	status = make_plan(request, &session->plan);
	if (status)
		return status;
	begin_watch(&session->watch, request);
	status = repeat_runs(session, &command_status);
	close_set(session);
	if (request->runs > 1)
		clear_progress();

	/* The runs that were completed are reported even if a later one failed. */
	if (write_total(session))
		status = EXIT_FAILURE;
	if (close_output(&session->output))
		status = EXIT_FAILURE;
	if (status)
		return status;
	if (request->strict && session->output.incomplete)
		return EXIT_NOT_COUNTED;
	return command_status;
}

int stat_main(int argc, char **argv, const struct stat_style *style)
{
	struct session session = { .request.style = style, .output.request = &session.request };
	int status = parse_request(&session.request, argc, argv);

	/* The locale groups digits for people. CSV is for programs, so it keeps the C locale. */
	if (!session.request.separator)
		setlocale(LC_NUMERIC, "");
	if (status == GO_ON)
		status = run_all(&session);
	rawpmu_plan_free(session.plan);
	free_request(&session.request);
	return status;
}

static int run(int argc, char **argv)
{
	static const struct stat_style style = {
		.default_events =
			"task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,"
			"branches,branch-misses,duration_time",
		.default_metrics = "instructions-per-cycle,branch-miss-ratio",
	};

	return stat_main(argc, argv, &style);
}

static const char help[] =
	"Usage: rawpmu stat [OPTION]... [--] [COMMAND [ARGUMENT]...]\n"
	"Count events in a command and its children, in running tasks, or on CPUs.\n\n" STAT_OPTIONS_HELP
	"  -M, --metrics LIST    metrics to compute: built-in ones, the vendor's or its groups,\n"
	"                        or NAME=FORMULA\n"
	"  -r, --repeat N        run the command N times, and give the mean and the spread\n"
	"  -j, --json            print a result file, for 'rawpmu compare'\n"
	"      --name NAME       call the results NAME\n"
	"      --label TEXT      record TEXT with them, such as a board or a commit\n"
	"      --strict          exit with 3 if an event was not counted\n"
	"      --backend NAME    count through 'direct' (the module) or 'perf'\n\n"
	"Built-in metrics: cycles-per-instruction (cpi), instructions-per-cycle (ipc), gigahertz,\n"
	"cpus-utilized, branch-miss-ratio, cache-miss-ratio, cache-hit-ratio, L1-data-miss-ratio,\n"
	"LLC-miss-ratio, dTLB-miss-ratio, iTLB-miss-ratio.\n\n"
	"The exit status is the command's. Ctrl-C ends the count and prints it.\n\n"
	"Examples:\n"
	"  rawpmu stat ./app\n"
	"  rawpmu stat -M 'ipc,mpki=1000 * cache-misses / instructions' ./app\n"
	"  rawpmu stat -a -A -I 1000 -e cycles\n"
	"  rawpmu stat -r 10 -e instructions:u,cycles:u --json -o new.json ./app\n";

COMMAND(stat, .name = "stat", .summary = "count events in a command, a process or on CPUs",
	.help = help, .run = run);
