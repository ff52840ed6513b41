// SPDX-License-Identifier: MIT
/* Gathers results into one JSON document. Each stays as it is, but for the events left out. */
#include <math.h>
#include <stdlib.h>

#include "json/write.h"
#include "report/document.h"
#include "results/each.h"
#include "support.h"
#include "util/text.h"

struct document {
	FILE *out;
	const struct event_filter *events;
	const char *path;
	size_t count;
};

static size_t length_of(struct json_object *list)
{
	if (!json_object_is_type(list, json_type_array))
		return 0;
	return json_object_array_length(list);
}

static void filter_list(struct json_object *list, const struct event_filter *events)
{
	for (size_t i = length_of(list); i--;)
		if (!filter_takes(events,
				  json_get_text(json_object_array_get_idx(list, i), "name")))
			json_object_array_del_idx(list, i, 1);
}

static void filter_rows(struct json_object *parent, const struct event_filter *events)
{
	filter_list(json_object_object_get(parent, "events"), events);
	filter_list(json_object_object_get(parent, "metrics"), events);
}

static void filter_benchmark(struct json_object *entry, const struct event_filter *events)
{
	if (!json_object_is_type(entry, json_type_object))
		return;
	json_object_object_foreach(entry, key, member) {
		if (!is_google_measurement(key, member))
			continue;
		if (!filter_takes(events, key))
			json_object_object_del(entry, key);
		/* Google Benchmark writes NaN and Infinity, which JSON lacks. */
		else if (!isfinite(json_object_get_double(member)))
			json_add_null(entry, key);
	}
}

static bool put_result(void *arg, struct json_reader *reader, struct json_object *result)
{
	struct json_object *benchmarks = json_object_object_get(result, "benchmarks");
	struct json_object *regions = json_object_object_get(result, "regions");
	struct document *document = arg;

	filter_rows(result, document->events);
	for (size_t i = 0; i < length_of(regions); i++)
		filter_rows(json_object_array_get_idx(regions, i), document->events);
	for (size_t i = 0; i < length_of(benchmarks); i++)
		filter_benchmark(json_object_array_get_idx(benchmarks, i), document->events);
	if (!json_object_object_get(result, "file"))
		json_add_text(result, "file", document->path);
	json_print_row(document->out, document->count++, json_object_get(result));
	return true;
}

bool write_document(FILE *out, char *const *paths, size_t nr_paths,
		    const struct event_filter *events)
{
	struct json_object *head = json_new_object();
	struct document document = { .events = events };
	char *text = NULL;
	bool ok = true;
	size_t size;

	document.out = check_alloc(open_memstream(&text, &size));
	json_add_int(head, "format", RESULT_FORMAT);
	json_begin_rows(document.out, head, "results");
	for (size_t i = 0; i < nr_paths && ok; i++) {
		document.path = paths[i];
		ok = for_each_result(paths[i], put_result, &document);
	}
	json_end_rows(document.out);
	if (ferror(document.out) | fclose(document.out))
		out_of_memory();
	if (ok)
		fputs(rp_valid_utf8(text), out);
	free(text);
	return ok;
}
