// SPDX-License-Identifier: MIT
/* Reads Google Benchmark's JSON. Each repetition is a run, and each time or counter an event. */
#include <math.h>
#include <search.h>
#include <string.h>

#include "results/formats.h"
#include "support.h"
#include "util/macros.h"

#define ADVICE "write it again with --benchmark_out=FILE --benchmark_out_format=json"

/* Aggregates do not tell. It is enough that no floor is set for the shortness of the run. */
#define ASSUMED_ITERATIONS 1e9

/* The numbers in a run that are not measurements. */
static const char *const bookkeeping[] = {
	"family_index", "per_family_instance_index",
	"repetitions",	"repetition_index",
	"threads",	"iterations",
	"complexity_n",
};

/* The file does not say which counters are rates, of which more is better. These names do. */
static const char *const rate_words[] = {
	"per_sec", "persec", "/s", "throughput", "bandwidth", "flops", "bps",
};

struct suite {
	struct result_file *file;
	struct json_reader *reader;
	const char *core;
	unsigned int origin;
	void *repeated; /* a search tree of the names whose repetitions have been read */
};

bool is_google_benchmark(struct json_object *result)
{
	return json_object_object_get(result, "benchmarks") &&
	       json_object_object_get(result, "context");
}

bool is_google_measurement(const char *key, struct json_object *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(bookkeeping); i++)
		if (!strcmp(key, bookkeeping[i]))
			return false;
	return json_object_is_type(value, json_type_double) ||
	       json_object_is_type(value, json_type_int);
}

static bool is_rate(const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(rate_words); i++)
		if (strcasestr(name, rate_words[i]) && name[length - 1] != '/')
			return true;
	if (length >= strlen("rate") && !strcasecmp(name + length - strlen("rate"), "rate"))
		return true;
	return !strcasecmp(name, "ipc");
}

static bool is_time(const char *key)
{
	return !strcmp(key, "real_time") || !strcmp(key, "cpu_time");
}

/* 0 for an unknown unit. */
static double nanoseconds_in(const char *unit)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(unit, units[i]))
			return pow(1000, (double)i);
	return 0;
}

static bool has_flag(struct json_object *entry, const char *key)
{
	return json_object_get_boolean(json_object_object_get(entry, key));
}

static const char *why_unusable(struct json_object *entry, double value)
{
	if (has_flag(entry, "error_occurred"))
		return "ended by an error";
	if (has_flag(entry, "skipped"))
		return "skipped";
	if (!isfinite(value))
		return "not counted";
	return NULL;
}

static const char *name_of(struct json_object *entry)
{
	const char *name = json_get_text(entry, "run_name");

	if (*name)
		return name;
	return json_get_text(entry, "name");
}

/* @entry is a repetition; or the mean of @samples, whose @deviations may be at hand. */
static bool read_entry(struct suite *suite, struct json_object *entry, double samples,
		       struct json_object *deviations, double iterations)
{
	double nanoseconds = nanoseconds_in(json_get_text(entry, "time_unit"));

	if (!nanoseconds)
		return json_reader_error(suite->reader, "time_unit",
					 "is none of ns, us, ms and s; " ADVICE);
	json_object_object_foreach(entry, key, member) {
		double factor = is_time(key) ? nanoseconds : 1;
		struct run run = { .samples = samples };
		struct measurement row;

		if (is_time(key) && !is_google_measurement(key, member))
			return json_reader_error(suite->reader, key, "is not a number; " ADVICE);
		if (!is_google_measurement(key, member))
			continue;
		run.value = factor * json_object_get_double(member);
		run.spread = factor *
			     json_object_get_double(json_object_object_get(deviations, key));
		row = (struct measurement){
			.region = keep_in_file(suite->file, name_of(entry)),
			.event = keep_in_file(suite->file, key),
			.mode = "",
			.unit = is_time(key) ? "ns" : "",
			.scale = 1,
			.core = suite->core,
			.origin = suite->origin,
			.cpu = -1,
			.unusable = why_unusable(entry, run.value),
			.is_metric = is_rate(key) || run.value < 0,
			.operations = fmax(iterations, 1),
		};
		pool_run(suite->file, &row, &run);
	}
	return true;
}

static int by_address(const void *left, const void *right)
{
	return COMPARE((uintptr_t)left, (uintptr_t)right);
}

static void do_not_free(void *pointer)
{
}

static bool is_aggregate(struct json_object *entry, const char *kind)
{
	return !strcmp(json_get_text(entry, "aggregate_name"), kind);
}

/* A benchmark's aggregates follow each other, with the mean first. */
static struct json_object *find_deviations(struct json_object *entries, size_t mean)
{
	const char *name = name_of(json_object_array_get_idx(entries, mean));

	for (size_t i = mean + 1; i < json_object_array_length(entries); i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);

		if (strcmp(name_of(entry), name) != 0 || is_aggregate(entry, "mean"))
			break;
		if (is_aggregate(entry, "stddev"))
			return entry;
	}
	return NULL;
}

/* The aggregates stand in for repetitions that were left out. */
static bool read_benchmark(struct suite *suite, struct json_object *entries, size_t index)
{
	struct json_object *entry = json_object_array_get_idx(entries, index);
	const char *name = keep_in_file(suite->file, name_of(entry));
	double iterations = 1;

	if (!*name)
		return json_reader_error(suite->reader, "a benchmark", "has no name; " ADVICE);
	if (!json_get_number(suite->reader, entry, "iterations", 0, &iterations))
		return false;
	if (is_aggregate(entry, "")) {
		check_alloc(tsearch(name, &suite->repeated, by_address));
		return read_entry(suite, entry, 1, NULL, iterations);
	}
	if (!is_aggregate(entry, "mean") || tfind(name, &suite->repeated, by_address))
		return true;
	/* An aggregate's iterations are its repetitions. */
	return read_entry(suite, entry, fmax(iterations, 1), find_deviations(entries, index),
			  ASSUMED_ITERATIONS);
}

bool read_google_benchmark(struct result_file *file, struct json_reader *reader,
			   struct json_object *top)
{
	struct json_object *entries = json_object_object_get(top, "benchmarks");
	struct json_object *context = json_object_object_get(top, "context");
	/* <rawpmu/benchmark.hpp> adds these. */
	const struct origin origin = { {
		[FACT_LABEL] = json_get_text(context, "rawpmu_label"),
		[FACT_CORE] = json_get_text(context, "rawpmu_core"),
		[FACT_GOVERNOR] = json_get_text(context, "rawpmu_governor"),
		[FACT_COMPILER] = json_get_text(context, "rawpmu_compiler"),
	} };
	struct suite suite = { file, reader, keep_in_file(file, origin.facts[FACT_CORE]) };
	bool ok = find_origin(file, reader, &origin, &suite.origin);

	if (!json_object_is_type(entries, json_type_array) || !json_object_array_length(entries))
		return json_reader_error(reader, "benchmarks",
					 "is empty; see that --benchmark_filter matches some");
	for (size_t i = 0; ok && i < json_object_array_length(entries); i++)
		ok = read_benchmark(&suite, entries, i);
	tdestroy(suite.repeated, do_not_free);
	if (ok && !file->count)
		return json_reader_error(reader, "benchmarks", "has no times; " ADVICE);
	return ok;
}
