// SPDX-License-Identifier: GPL-2.0-only
/*
 * Computes metrics from made-up counts, for metrics.py. With the argument "cpus", the counts are
 * those of every CPU in a stand-in machine; otherwise a task's.
 *
 * For each line with a metric, it prints "refused" and why, or "events" and their names, with tabs
 * between. It then reads a count for each, and prints the metric's value. Where there are several
 * rows, a tab and the name of one follow the metric.
 */
#include <rawpmu/plan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOCK_EVENTS 128
#define MOCK_FIRST_CPU 0
#define MOCK_TARGETS 8
#include "mock-set.h"

static void read_counts(const struct rawpmu_plan *plan, struct rawpmu_set *set)
{
	char line[32];

	fputs("events", stdout);
	for (size_t i = 0; i < rawpmu_plan_size(plan); i++)
		printf("\t%s", rawpmu_plan_name(plan, i));
	putchar('\n');
	for (size_t i = 0; i < rawpmu_plan_size(plan) && fgets(line, sizeof(line), stdin); i++)
		set->counts[i] = (struct rawpmu_count)COUNT(rawpmu_plan_name(plan, i),
							    strtoull(line, NULL, 10));
}

static int evaluate(struct rawpmu_plan *plan, char *name)
{
	const char *metric = strsep(&name, "\t");
	const struct rawpmu_results_options options = { sizeof(options), .metrics = metric };
	const struct rawpmu_result *row;
	struct rawpmu_results *results;
	struct rawpmu_set set = { 0 };
	int err = 0;

	if (mock_counts_cpus)
		err = rawpmu_plan_add_cpus(plan, "0-7");
	/* A formula may have no event of its own. */
	err = err ?: rawpmu_plan_add(plan, "duration_time", RAWPMU_MULTIPLEX);
	err = err ?: rawpmu_plan_add_metrics(plan, metric, RAWPMU_MULTIPLEX);
	if (err)
		return err;
	read_counts(plan, &set);
	mock_facts.for_metric_of_cpus = mock_counts_cpus;
	err = rawpmu_results_take(&results, &set, &options);
	if (err)
		return err;
	row = name ? rawpmu_results_find(results, name) :
		     rawpmu_results_at(results, rawpmu_plan_size(plan));
	if (row->quality == RAWPMU_NOT_COUNTED)
		printf("refused\t%s\n", row->reason);
	else
		printf("%.17g\n", row->value);
	rawpmu_results_free(results);
	return 0;
}

int main(int argc, char **argv)
{
	const struct rawpmu_options task = { sizeof(task), .flags = RAWPMU_FROM_EXEC };
	char line[1024];

	mock_counts_cpus = argc > 1 && !strcmp(argv[1], "cpus");
	setlinebuf(stdout);
	while (fgets(line, sizeof(line), stdin)) {
		struct rawpmu_plan *plan;

		line[strcspn(line, "\n")] = '\0';
		if (rawpmu_plan_new(&plan, mock_counts_cpus ? NULL : &task))
			return EXIT_FAILURE;
		if (evaluate(plan, line))
			printf("refused\t%s\n", rawpmu_last_error());
		rawpmu_plan_free(plan);
	}
	return EXIT_SUCCESS;
}
