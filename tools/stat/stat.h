/* SPDX-License-Identifier: MIT */
/* What the files of "rawpmu stat" share, with each other and with jestat. */
#ifndef TOOLS_STAT_STAT_H
#define TOOLS_STAT_STAT_H

#include <rawpmu/report.h>
#include <stdbool.h>

#include "output-file.h"

#define EXIT_NOT_COUNTED 3

#define STAT_OPTIONS_HELP                                                                \
	"  -e, --events LIST     events to count; 'rawpmu list' names them\n"            \
	"  -a, --all-cpus        count everything on all CPUs\n"                         \
	"  -C, --cpu LIST        count everything on these CPUs, as in 0,2-5\n"          \
	"  -p, --pid LIST        count these running processes\n"                        \
	"  -t, --tid LIST        count these running threads\n"                          \
	"  -A, --no-aggr         give a row for each CPU or thread\n"                    \
	"  -I, --interval MS     print the counts of every MS milliseconds\n"            \
	"  -D, --delay MS        leave the first MS milliseconds out\n"                  \
	"  -x, --field-separator SEP\n"                                                  \
	"                        print CSV\n"                                            \
	"  -o, --output FILE     print to FILE, or to stdout for -, instead of stderr\n" \
	"      --append          add to FILE\n"                                          \
	"  -v, --verbose         print each counter's configuration\n"

struct request;

/* Where stat and jestat differ. */
struct stat_style {
	const char *default_events;
	const char *default_metrics; /* or NULL */
	bool csv_implies_no_aggr; /* -x sets -A, and -A needs no -a, -C, -p or -t */
	/* Replaces the library's table and CSV, unless NULL. @seconds is 0 except under -I. */
	void (*print_row)(FILE *out, const struct request *request, const struct rawpmu_result *row,
			  double seconds);
};

/* What the command line asks for. */
struct request {
	const struct stat_style *style;
	char *events, *metrics, *cpus; /* lists, or NULL */
	const char *backend;
	char **command; /* or NULL */
	int *tasks;
	size_t nr_tasks;
	bool whole_processes; /* the tasks are processes, not threads */
	bool all_cpus;
	bool per_target;
	unsigned long runs, interval_ms, delay_ms;

	const char *output, *separator, *name, *label;
	bool append, json, strict, verbose;
};

struct output {
	const struct request *request;
	struct output_file file; /* if -o names one */
	FILE *stream; /* NULL until there are results */
	bool opened, failed;
	char **reasons; /* those that have been printed */
	size_t nr_reasons;
	bool incomplete; /* some event was not counted */
};

static inline bool counts_cpus(const struct request *request)
{
	return request->all_cpus || request->cpus;
}

/* Whether -a, -C, -p or -t says what to count. Otherwise the command is counted. */
static inline bool has_targets(const struct request *request)
{
	return counts_cpus(request) || request->nr_tasks;
}

/* Runs the whole command. Gives its exit status. */
int stat_main(int argc, char **argv, const struct stat_style *style);

/* Gives GO_ON or an exit status. */
int parse_request(struct request *request, int argc, char **argv);
void free_request(struct request *request);

/*
 * Each gives an exit status. An old file keeps its content until close_output(), or under -I
 * until the first interval.
 */
int open_output(struct output *output);
int write_output(struct output *output, const struct rawpmu_results *results, double seconds);
int close_output(struct output *output);

#endif
