// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sized.h"
#include "count/targets.h"
#include "report/machine.h"
#include "report/results.h"
#include "report/statistics.h"

static int name_row(struct rp_row *row, const char *name, const char *unit, int target)
{
	row->shown.name = row->name = strdup(name);
	row->shown.unit = row->unit = strdup(unit);
	row->shown.target = target;
	row->shown.scale = 1;
	return row->name && row->unit ? 0 : rp_no_memory();
}

static int name_rows(struct rawpmu_results *results, const struct rawpmu_set *set)
{
	int err = 0;

	for (size_t i = 0; i < results->nr_rows && !err; i++) {
		size_t item = i / results->nr_targets, target = i % results->nr_targets;
		int id = results->target_kind ? rawpmu_target(set, target) : -1;
		struct rp_row *row = &results->rows[i];

		row->raw.size = sizeof(row->raw);
		if (item >= results->nr_events) {
			const struct rp_metric *metric =
				&results->metrics.list[item - results->nr_events];

			row->shown.is_metric = 1;
			err = name_row(row, metric->name, metric->unit, id);
			continue;
		}
		err = results->target_kind ? rawpmu_get_target_count(set, target, item, &row->raw) :
					     rawpmu_get_count(set, item, &row->raw);
		err = err ?: name_row(row, row->raw.name, row->raw.unit, id);
		row->shown.mode = row->raw.mode;
		row->shown.scale = row->raw.scale;
	}
	return err;
}

static int compile_metrics(struct rawpmu_results *results, const struct rawpmu_set *set,
			   const char *metrics)
{
	struct rp_event_names events = { metrics ? rawpmu_size(set) : 0 };

	for (size_t i = 0; i < events.count; i++)
		events.names[i] = rp_set_event_name(set, i);
	return rp_metrics_compile(&results->metrics, metrics, NULL, &events);
}

static int lay_out(struct rawpmu_results *results, const struct rawpmu_set *set,
		   const struct rawpmu_results_options *options)
{
	int err = compile_metrics(results, set, options->metrics);
	size_t nr_rows;

	if (err)
		return err;
	results->nr_events = rawpmu_size(set);
	results->nr_targets = 1;
	while (results->target_kind && rawpmu_target(set, results->nr_targets) >= 0)
		results->nr_targets++;
	nr_rows = (results->nr_events + results->metrics.count) * results->nr_targets;
	results->name = strdup(options->name ?: "");
	results->rows = calloc(nr_rows, sizeof(*results->rows));
	if (!results->name || !results->rows)
		return rp_no_memory();
	results->nr_rows = nr_rows;
	return name_rows(results, set);
}

int rp_results_new(struct rawpmu_results **made, const struct rawpmu_set *set,
		   const struct rawpmu_results_options *options)
{
	struct rawpmu_results *results = calloc(1, sizeof(*results));

	*made = results;
	if (!results)
		return rp_no_memory();
	if (options->flags)
		results->target_kind = options->flags == RAWPMU_PER_CPU ? "cpu" : "thread";
	results->operations = options->operations ?: 1;
	results->seconds = options->seconds;
	results->backend = rawpmu_backend(set);
	rp_machine_cores(NULL, results->core, sizeof(results->core));
	uname(&results->system);
	return lay_out(results, set, options);
}

int rp_row_append(struct rp_row *row, const uint64_t *samples, size_t count)
{
	uint64_t *all = reallocarray(row->samples, row->shown.nr_samples + count + 1, sizeof(*all));

	if (!all)
		return rp_no_memory();
	memcpy(all + row->shown.nr_samples, samples, count * sizeof(*all));
	row->shown.samples = row->samples = all;
	row->shown.nr_samples += count;
	return 0;
}

int rp_row_degrade(struct rp_row *row, uint32_t quality, const char *reason)
{
	if (quality <= row->shown.quality)
		return 0;
	row->shown.quality = quality;
	free(row->reason);
	row->reason = strdup(reason ?: "the set gave no reason");
	/* Taking turns is ordinary, and programs take any reason here for a failure. */
	row->shown.reason = quality == RAWPMU_SCALED ? NULL : row->reason;
	return row->reason ? 0 : rp_no_memory();
}

static void clear_statistics(struct rawpmu_result *shown)
{
	shown->value = shown->min = shown->median = shown->spread = NAN;
	shown->mean = shown->q1 = shown->q3 = shown->p99 = shown->max = shown->deviation = NAN;
}

static int summarize_event(const struct rawpmu_results *results, struct rp_row *row)
{
	struct rawpmu_result *shown = &row->shown;
	double divisor = (double)results->operations / shown->scale;
	size_t count = shown->nr_samples;
	uint64_t *sorted, median;

	shown->count = 0;
	clear_statistics(shown);
	if (shown->quality == RAWPMU_NOT_COUNTED)
		return 0;
	sorted = calloc(count, sizeof(*sorted));
	if (!sorted)
		return rp_no_memory();
	median = rp_median(memcpy(sorted, row->samples, count * sizeof(*sorted)), count);

	shown->min = (double)sorted[0] / divisor;
	shown->q1 = rp_quantile(sorted, count, 0.25) / divisor;
	shown->median = (double)median / divisor;
	shown->q3 = rp_quantile(sorted, count, 0.75) / divisor;
	shown->p99 = rp_quantile(sorted, count, 0.99) / divisor;
	shown->max = (double)sorted[count - 1] / divisor;
	shown->mean = rp_fractional_mean(sorted, count) / divisor;
	shown->deviation = rp_deviation(sorted, count) / divisor;
	/* Interrupts make outliers of a few of the harness's calls, but not of whole runs. */
	if (results->passes) {
		shown->count = median;
		shown->spread = rp_robust_deviation(sorted, count, median) / divisor;
	} else {
		shown->count = rp_mean(sorted, count);
		shown->spread = shown->deviation;
	}
	shown->value = (double)shown->count / divisor;
	shown->time_enabled = row->total_enabled / count;
	shown->time_running = row->total_running / count;
	free(sorted);
	return 0;
}

static void feed(const struct rawpmu_results *results, size_t target, struct rp_node *node)
{
	node->quality = RAWPMU_NOT_COUNTED;
	for (size_t event = 0; event < results->nr_events; event++) {
		const struct rp_row *row = &results->rows[event * results->nr_targets + target];

		if (!strcasecmp(row->name, node->text)) {
			node->value = row->shown.value;
			node->quality = row->shown.quality;
			node->reason = row->reason;
			/* A clock has no mode to speak of. */
			node->mode = strcmp(row->unit, "ns") ? row->shown.mode : 0;
			break;
		}
	}
	node->uncounted = node->quality == RAWPMU_NOT_COUNTED ? node->text : NULL;
}

static int summarize_metric(struct rp_row *row, const struct rp_node *node)
{
	char reason[RP_ERROR_MAX] = "its formula divides by zero";

	free(row->reason);
	row->shown.reason = row->reason = NULL;
	row->shown.quality = RAWPMU_EXACT;
	row->shown.mode = node->mode;
	clear_statistics(&row->shown);
	if (isfinite(node->value)) {
		row->shown.value = node->value;
		return rp_row_degrade(row, node->quality, node->reason);
	}
	if (node->uncounted)
		snprintf(reason, sizeof(reason), "%s was not counted", node->uncounted);
	return rp_row_degrade(row, RAWPMU_NOT_COUNTED, reason);
}

static int summarize_metrics(struct rawpmu_results *results, size_t target)
{
	struct rp_graph *graph = &results->metrics.graph;
	struct rp_row *rows = &results->rows[results->nr_events * results->nr_targets];
	int err = 0;

	for (int node = 0; node < graph->nr_nodes; node++)
		if (graph->nodes[node].op == RP_EVENT)
			feed(results, target, &graph->nodes[node]);
	rp_graph_evaluate(graph);
	for (size_t i = 0; i < results->metrics.count && !err; i++)
		err = summarize_metric(&rows[i * results->nr_targets + target],
				       &graph->nodes[results->metrics.list[i].node]);
	return err;
}

int rp_results_summarize(struct rawpmu_results *results)
{
	int err = 0;

	for (size_t i = 0; i < results->nr_events * results->nr_targets && !err; i++)
		err = summarize_event(results, &results->rows[i]);
	for (size_t target = 0; target < results->nr_targets && !err; target++)
		err = summarize_metrics(results, target);
	return err;
}

static uint64_t scaled(const struct rawpmu_count *count)
{
	double value = (double)count->value * (double)count->time_enabled /
		       (double)count->time_running;

	return value < 0x1p64 ? (uint64_t)round(value) : UINT64_MAX;
}

static int take_sample(struct rp_row *row, const struct rp_row *since)
{
	struct rawpmu_count count = row->raw;

	if (since && count.quality != RAWPMU_NOT_COUNTED) {
		if (count.value < since->raw.value || count.time_enabled < since->raw.time_enabled)
			return rp_row_degrade(row, RAWPMU_NOT_COUNTED,
					      "the set was reset after the earlier results");
		count.value -= since->raw.value;
		count.time_enabled -= since->raw.time_enabled;
		count.time_running -= since->raw.time_running;
	}
	if (count.quality == RAWPMU_SCALED && count.time_running < count.time_enabled) {
		if (count.time_running) {
			count.value = scaled(&count);
		} else {
			count.quality = RAWPMU_NOT_COUNTED;
			count.reason =
				"it never had its turn on a counter; count fewer events, or for longer";
		}
	}
	if (count.quality == RAWPMU_NOT_COUNTED)
		return rp_row_degrade(row, count.quality, count.reason);
	row->total_enabled = count.time_enabled;
	row->total_running = count.time_running;
	return rp_row_append(row, &count.value, 1) ?:
						     rp_row_degrade(row, count.quality, count.reason);
}

static int check_alike(const struct rawpmu_results *a, const struct rawpmu_results *b)
{
	bool alike = a->nr_events == b->nr_events && a->nr_targets == b->nr_targets;

	for (size_t i = 0; alike && i < a->nr_events * a->nr_targets; i++)
		alike = !strcmp(a->rows[i].name, b->rows[i].name);
	return alike ? 0 :
		       rp_fail(EINVAL, "the two results are not of the same events and targets");
}

static int take_samples(struct rawpmu_results *results, const struct rawpmu_results *since)
{
	int err = since ? check_alike(results, since) : 0;

	for (size_t i = 0; i < results->nr_events * results->nr_targets && !err; i++)
		err = take_sample(&results->rows[i], since ? &since->rows[i] : NULL);
	return err ?: rp_results_summarize(results);
}

int rawpmu_results_take(struct rawpmu_results **results, const struct rawpmu_set *set,
			const struct rawpmu_results_options *theirs)
{
	struct rawpmu_results_options options;
	int err = rp_struct_in(&options, sizeof(options), theirs);

	*results = NULL;
	if (err)
		return err;
	if (options.flags > RAWPMU_PER_THREAD || options.reserved)
		return rp_fail(EINVAL, "results take RAWPMU_PER_CPU or RAWPMU_PER_THREAD, no more");
	if (options.flags == RAWPMU_PER_CPU && !rp_set_counts_cpus(set))
		return rp_fail(EINVAL, "this set counts threads, not CPUs; use RAWPMU_PER_THREAD");
	if (options.flags == RAWPMU_PER_THREAD && rp_set_counts_cpus(set))
		return rp_fail(EINVAL, "this set counts CPUs, not threads; use RAWPMU_PER_CPU");
	err = rp_results_new(results, set, &options) ?: take_samples(*results, options.since);
	if (err) {
		rawpmu_results_free(*results);
		*results = NULL;
	}
	return err;
}

int rawpmu_results_merge(struct rawpmu_results *results, const struct rawpmu_results *run)
{
	int err = check_alike(results, run);

	if (!err && (results == run || results->operations != run->operations))
		return rp_fail(EINVAL, "only another run of as many operations can be merged");
	for (size_t i = 0; i < results->nr_events * results->nr_targets && !err; i++) {
		struct rp_row *row = &results->rows[i];
		const struct rp_row *more = &run->rows[i];

		row->total_enabled += more->total_enabled;
		row->total_running += more->total_running;
		row->shown.nr_dropped += more->shown.nr_dropped;
		if (more->samples)
			err = rp_row_append(row, more->samples, more->shown.nr_samples);
		err = err ?: rp_row_degrade(row, more->shown.quality, more->reason);
	}
	return err ?: rp_results_summarize(results);
}

void rawpmu_results_free(struct rawpmu_results *results)
{
	if (!results)
		return;
	for (size_t i = 0; i < results->nr_rows; i++) {
		free(results->rows[i].name);
		free(results->rows[i].unit);
		free(results->rows[i].reason);
		free(results->rows[i].samples);
	}
	rp_metrics_free(&results->metrics);
	free(results->rows);
	free(results->name);
	free(results);
}

const struct rawpmu_result *rawpmu_results_at(const struct rawpmu_results *results, size_t row)
{
	return row < results->nr_rows ? &results->rows[row].shown : NULL;
}

const struct rawpmu_result *rawpmu_results_find(const struct rawpmu_results *results,
						const char *name)
{
	for (size_t i = 0; i < results->nr_rows; i++)
		if (!strcasecmp(results->rows[i].name, name))
			return &results->rows[i].shown;
	rp_set_error("the results have nothing called '%s'", name);
	return NULL;
}
