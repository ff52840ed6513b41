// SPDX-License-Identifier: MIT
/* Reads stat's command line. */
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "option-values.h"
#include "stat.h"
#include "support.h"

#define MAX_RUNS 10000

enum {
	APPEND = 256,
	BACKEND,
	LABEL,
	MERGE,
	NAME,
	STRICT
};

static const struct option options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "events", required_argument, NULL, 'e' },
	{ "metrics", required_argument, NULL, 'M' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "pid", required_argument, NULL, 'p' },
	{ "tid", required_argument, NULL, 't' },
	{ "interval", required_argument, NULL, 'I' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "delay", required_argument, NULL, 'D' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "json", no_argument, NULL, 'j' },
	{ "output", required_argument, NULL, 'o' },
	{ "append", no_argument, NULL, APPEND },
	{ "name", required_argument, NULL, NAME },
	{ "label", required_argument, NULL, LABEL },
	{ "strict", no_argument, NULL, STRICT },
	{ "backend", required_argument, NULL, BACKEND },
	{ "merge", no_argument, NULL, MERGE },
	{ "verbose", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

/* Spaces separate too, as in the output of pidof and pgrep. */
static int take_tasks(struct request *request, int option, char *list)
{
	static const char separators[] = ", \r\n";
	size_t before = request->nr_tasks;

	if (before && request->whole_processes != (option == 'p'))
		return usage_error("-p and -t exclude each other");
	request->whole_processes = option == 'p';
	for (char *word = strtok(list, separators); word; word = strtok(NULL, separators)) {
		unsigned long id;

		if (take_number(request->whole_processes ? "-p" : "-t", word, 1, INT_MAX, &id) !=
		    GO_ON)
			return EXIT_USAGE;
		request->tasks = grow_array(request->tasks, request->nr_tasks, sizeof(int));
		request->tasks[request->nr_tasks++] = (int)id;
	}
	if (request->nr_tasks == before)
		return usage_error("-%c was given no id", option);
	return GO_ON;
}

static int take_option(struct request *request, int option)
{
	switch (option) {
	case 'e':
		extend_list(&request->events, optarg);
		return GO_ON;
	case 'M':
		extend_list(&request->metrics, optarg);
		return GO_ON;
	case 'C':
		extend_list(&request->cpus, optarg);
		return GO_ON;
	case 'p':
	case 't':
		return take_tasks(request, option, optarg);
	case 'I':
		return take_number("-I", optarg, 1, INT_MAX, &request->interval_ms);
	case 'D':
		return take_number("-D", optarg, 0, INT_MAX, &request->delay_ms);
	case 'r':
		return take_number("-r", optarg, 1, MAX_RUNS, &request->runs);
	case 'x':
		return take_separator(optarg, &request->separator);
	case 'o':
		request->output = optarg;
		return GO_ON;
	case NAME:
		return take_name("--name", optarg, &request->name);
	case LABEL:
		return take_name("--label", optarg, &request->label);
	case BACKEND:
		request->backend = optarg;
		return GO_ON;
	case 'a':
		request->all_cpus = true;
		return GO_ON;
	case 'A':
		request->per_target = true;
		return GO_ON;
	case 'j':
		request->json = true;
		return GO_ON;
	case 'v':
		request->verbose = true;
		return GO_ON;
	case APPEND:
		request->append = true;
		return GO_ON;
	case STRICT:
		request->strict = true;
		return GO_ON;
	case MERGE:
		/* An event's counts on several PMUs are always summed. */
		return GO_ON;
	case 'h':
		return show_help();
	default:
		return bad_option();
	}
}

static int check(const struct request *request)
{
	if (!request->command && !has_targets(request))
		return usage_error("give a command to count, or one of -a, -C, -p and -t");
	if (counts_cpus(request) && request->nr_tasks)
		return usage_error("count either CPUs (-a, -C) or tasks (-p, -t)");
	if (request->per_target && !has_targets(request) && !request->style->csv_implies_no_aggr)
		return usage_error("-A needs one of -a, -C, -p and -t");
	if (request->runs > 1 && !request->command)
		return usage_error("-r needs a command to repeat");
	if (request->runs > 1 && request->interval_ms)
		return usage_error("-r and -I exclude each other");
	if (request->json && request->separator)
		return usage_error("--json and -x exclude each other");
	return GO_ON;
}

static void apply_style(struct request *request)
{
	const struct stat_style *style = request->style;

	if (style->csv_implies_no_aggr && request->separator)
		request->per_target = true;
	if (request->events || request->metrics)
		return;
	extend_list(&request->events, style->default_events);
	if (style->default_metrics)
		extend_list(&request->metrics, style->default_metrics);
}

int parse_request(struct request *request, int argc, char **argv)
{
	static const char letters[] = "+e:M:aC:Ap:t:I:D:r:x:jo:vh";
	int option;

	request->runs = 1;
	while ((option = getopt_long(argc, argv, letters, options, NULL)) != -1) {
		int status = take_option(request, option);

		if (status != GO_ON)
			return status;
	}
	if (optind < argc)
		request->command = &argv[optind];
	apply_style(request);
	return check(request);
}

void free_request(struct request *request)
{
	free(request->events);
	free(request->metrics);
	free(request->cpus);
	free(request->tasks);
}
