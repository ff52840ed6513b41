// SPDX-License-Identifier: MIT
/* Checks one of rawpmu's own results, and reads its rows. */
#include <math.h>
#include <rawpmu/report.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "results/formats.h"
#include "support.h"

/* What the rows of one result share. */
struct result {
	struct result_file *file;
	struct json_reader *reader;
	const char *region, *core;
	const char *value_key; /* the member of an event that holds its count */
	double operations;
	bool from_harness;
	unsigned int origin;
	void *names; /* a search tree of the first row of each name */
};

static bool is_word(const char *text, const char *word)
{
	text += strspn(text, " ");
	if (strncasecmp(text, word, strlen(word)) != 0)
		return false;
	text += strlen(word);
	return !text[strspn(text, " ")];
}

static const char *why_unusable(const char *quality, double value)
{
	if (isnan(value) || is_word(quality, "not-counted"))
		return "not counted";
	if (is_word(quality, "exact") || is_word(quality, "scaled"))
		return NULL;
	if (is_word(quality, "partial"))
		return "partial";
	if (is_word(quality, "disturbed"))
		return "disturbed";
	return "of unknown quality";
}

static bool read_run(const struct result *result, struct json_object *event, struct run *run)
{
	const struct json_reader *reader = result->reader;

	*run = (struct run){
		.from_harness = result->from_harness,
		.samples = 1,
		.value = NAN,
		.mean = NAN,
		.deviation = NAN,
		.q1 = NAN,
		.q3 = NAN,
	};
	/* The value is null if the event was not counted. */
	if (json_object_object_get(event, result->value_key) &&
	    !json_get_number(reader, event, result->value_key, 0, &run->value))
		return false;
	if (!json_get_number(reader, event, "samples", 1, &run->samples) ||
	    !json_get_number(reader, event, "spread", 0, &run->spread) ||
	    !json_get_number(reader, event, "mean", 0, &run->mean) ||
	    !json_get_number(reader, event, "deviation", 0, &run->deviation) ||
	    !json_get_number(reader, event, "q1", 0, &run->q1) ||
	    !json_get_number(reader, event, "q3", 0, &run->q3))
		return false;
	run->value /= result->operations;
	return true;
}

static void do_not_free(void *pointer)
{
}

/* Events that share a name within a result are different events, told apart by their order. */
static struct measurement *first_of_same_name(struct result *result, struct measurement *row)
{
	struct measurement **first = check_alloc(tsearch(row, &result->names, by_event_and_cpu));

	return *first;
}

static bool is_total_over_threads(const struct json_reader *reader, struct json_object *row)
{
	if (!json_object_object_get(row, "thread"))
		return true;
	return json_reader_error(reader, "a thread", "has no match in another run; leave -A out");
}

static struct measurement describe_row(const struct result *result, struct json_object *row,
				       double value)
{
	const char *quality = json_get_text(row, "quality"), *place = json_get_text(row, "place");

	return (struct measurement){
		.place = *place ? keep_in_file(result->file, place) : NULL,
		.region = result->region,
		.event = keep_in_file(result->file, json_get_text(row, "name")),
		.mode = keep_in_file(result->file, json_get_text(row, "mode")),
		.unit = keep_in_file(result->file, json_get_text(row, "unit")),
		.core = result->core,
		.origin = result->origin,
		.unusable = why_unusable(quality, value),
		.scaled = is_word(quality, "scaled"),
		.operations = result->operations,
	};
}

static bool read_event(struct result *result, struct json_object *event, struct measurement *row,
		       struct run *run)
{
	const struct json_reader *reader = result->reader;
	const char *quality = json_get_text(event, "quality");
	double cpu = -1, scale = 1;

	if (!json_object_is_type(json_object_object_get(event, "name"), json_type_string))
		return json_reader_error(reader, "name",
					 "is missing or is not text; " REWRITE_ADVICE);
	if (!*quality)
		return json_reader_error(reader, "quality", "is missing; " REWRITE_ADVICE);
	if (!json_object_object_get_ex(event, result->value_key, NULL))
		return json_reader_error(reader, result->value_key, "is missing; " REWRITE_ADVICE);
	if (!is_total_over_threads(reader, event))
		return false;
	if (!read_run(result, event, run) || !json_get_number(reader, event, "cpu", 0, &cpu) ||
	    !json_get_number(reader, event, "scale", 0, &scale))
		return false;
	*row = describe_row(result, event, run->value);
	row->scale = scale;
	row->cpu = (int)fmin(cpu, INT32_MAX);
	row->same_name_index = first_of_same_name(result, row)->nr_same_name++;
	return true;
}

static bool is_list(struct json_object *json)
{
	return json_object_is_type(json, json_type_array) && json_object_array_length(json);
}

/* All rows are read before any is pooled, since only then is it known which share a name. */
static bool read_events(struct result *result, struct json_object *events)
{
	size_t count = json_object_array_length(events);
	struct measurement *rows = xcalloc(count, sizeof(*rows));
	struct run *runs = xcalloc(count, sizeof(*runs));
	bool ok = true;

	for (size_t i = 0; i < count && ok; i++) {
		result->reader->event = (long)i + 1;
		ok = read_event(result, json_object_array_get_idx(events, i), &rows[i], &runs[i]);
	}
	result->reader->event = 0;
	for (size_t i = 0; i < count && ok; i++) {
		rows[i].nr_same_name = first_of_same_name(result, &rows[i])->nr_same_name;
		pool_run(result->file, &rows[i], &runs[i]);
	}
	tdestroy(result->names, do_not_free);
	result->names = NULL;
	free(rows);
	free(runs);
	return ok;
}

/* A metric is only shown, and may be negative. */
static void read_metrics(struct result *result, struct json_object *metrics)
{
	if (!result->file->is_for_show || !is_list(metrics))
		return;
	for (size_t i = 0; i < json_object_array_length(metrics); i++) {
		struct json_object *metric = json_object_array_get_idx(metrics, i);
		struct json_object *value = json_object_object_get(metric, "value");
		struct json_object *cpu = json_object_object_get(metric, "cpu");
		struct run run = { .samples = 1, .value = NAN };
		struct measurement row;

		if (value)
			run.value = json_object_get_double(value);
		row = describe_row(result, metric, run.value);
		row.cpu = cpu ? json_object_get_int(cpu) : -1;
		row.is_metric = true;
		pool_run(result->file, &row, &run);
	}
}

/* Each row of "rawpmu regions" is a result of its own, named by its path. */
static bool read_regions(struct result *result, struct json_object *regions)
{
	static const char cause[] =
		"is empty, or has a row without a path or events; write it again with 'rawpmu regions --json -o FILE'";
	const struct json_reader *reader = result->reader;

	if (!is_list(regions))
		return json_reader_error(reader, "regions", cause);
	result->value_key = "total";
	for (size_t i = 0; i < json_object_array_length(regions); i++) {
		struct json_object *region = json_object_array_get_idx(regions, i);
		struct json_object *events = json_object_object_get(region, "events");
		const char *path = json_get_text(region, "path");

		if (!*path || !is_list(events))
			return json_reader_error(reader, "regions", cause);
		result->region = keep_in_file(result->file, path);
		if (!is_total_over_threads(reader, region) || !read_events(result, events))
			return false;
		read_metrics(result, json_object_object_get(region, "metrics"));
	}
	return true;
}

static bool read_origin(struct result *result, struct json_object *top)
{
	struct json_object *machine = json_object_object_get(top, "machine");
	const struct origin origin = { {
		[FACT_LABEL] = json_get_text(top, "label"),
		[FACT_CORE] = result->core,
		[FACT_ARCHITECTURE] = json_get_text(machine, "architecture"),
		[FACT_KERNEL] = json_get_text(machine, "kernel"),
		[FACT_BACKEND] = json_get_text(machine, "backend"),
		[FACT_GOVERNOR] = json_get_text(machine, "governor"),
		[FACT_COMPILER] = json_get_text(top, "compiler"),
	} };

	return find_origin(result->file, result->reader, &origin, &result->origin);
}

bool read_own_result(struct result_file *file, struct json_reader *reader, struct json_object *top)
{
	struct json_object *machine = json_object_object_get(top, "machine");
	struct json_object *events = json_object_object_get(top, "events");
	struct json_object *regions = json_object_object_get(top, "regions");
	struct result result = { file, reader, .value_key = "value", .operations = 1 };
	const char *name = json_get_text(top, "name");
	const char *core = json_get_text(machine, "core");

	if (!machine)
		return json_reader_error(reader, "machine", "is missing; " REWRITE_ADVICE);
	if (!*core)
		core = json_get_text(top, "machine");
	if (!regions && !is_list(events))
		return json_reader_error(reader, "events",
					 "is not a list of events; " REWRITE_ADVICE);
	if (strlen(name) > RAWPMU_RESULTS_NAME_MAX || strlen(core) > RAWPMU_RESULTS_NAME_MAX)
		return json_reader_error(reader, "name or machine",
					 "is over the limit of 1024 bytes");
	if (json_object_object_get(top, "verdict"))
		return json_reader_error(reader, "a test for leaks", "has no totals to compare");
	if (json_object_object_get(top, "time"))
		return json_reader_error(reader, "an interval", "is no total; leave -I out");
	if (!json_get_number(reader, top, "operations", 1, &result.operations))
		return false;
	result.region = keep_in_file(file, name);
	result.core = keep_in_file(file, core);
	result.from_harness = json_object_object_get(top, "passes");
	if (!read_origin(&result, top))
		return false;
	if (regions)
		return read_regions(&result, regions);
	if (!read_events(&result, events))
		return false;
	read_metrics(&result, json_object_object_get(top, "metrics"));
	return true;
}
