// SPDX-License-Identifier: MIT
/* The reports for programs. Both are written a row at a time, from the same fields. */
#include <string.h>

#include "addr.h"
#include "command.h"
#include "fields.h"
#include "support.h"
#include "util/macros.h"
#include "util/text.h"

static const char *const csv_columns[] = {
	"address", "samples", "pid",	 "first_ns", "mapping", "symbol", "buffer",
	"offset",  "stores",  "latency", "l1",	     "l2",	"l3",	  "memory",
};

static void add_count(struct json_object *object, const char *key, uint64_t value)
{
	add_number(object, key, true, (int64_t)value);
}

/* What a source cannot tell is left out, never given as 0. */
static void add_memory(struct json_object *object, const struct row *row)
{
	static const char *const levels[NR_LEVELS] = { "l1", "l2", "l3", "memory" };

	add_count(object, "stores", row->stores);
	if (row->timed)
		add_count(object, "latency", row->latency / row->timed);
	for (int level = 0; level < NR_LEVELS; level++)
		add_count(object, levels[level], row->levels[level]);
}

static struct json_object *describe_row(const struct profile *profile, const struct row *row)
{
	struct json_object *object = must(json_object_new_object());
	uint64_t address = row_start(&profile->rows, row);
	const struct place *place = &row->place;

	add_hex(object, "address", true, address);
	add_count(object, "samples", row->samples);
	add_count(object, "pid", row->pid);
	add_count(object, "first_ns", row->time - profile->rows.earliest);
	add_text(object, "mapping", place->mapping);
	add_text(object, "symbol", place->symbol);
	add_text(object, "buffer", place->buffer);
	if (place->buffer || place->symbol)
		add_count(object, "offset", address > place->start ? address - place->start : 0);
	if (profile->rows.has_data_sources)
		add_memory(object, row);
	return object;
}

static struct json_object *describe_workload(const struct profile *profile)
{
	struct json_object *object = must(json_object_new_object());

	add_text(object, "pattern", profile->request->workload.name);
	add_hex(object, "buffer", true, profile->start);
	add_count(object, "size", profile->length);
	add_hex(object, "hot", true, profile->hot);
	add_count(object, "steps", profile->steps);
	return object;
}

static struct json_object *describe_profile(const struct profile *profile)
{
	struct json_object *object = must(json_object_new_object());
	const struct rawpmu_sampler_status *status = &profile->status;

	add_text(object, "source", status->source);
	add_text(object, "meaning", status->meaning);
	add_text(object, "passed_over", status->passed_over);
	add_text(object, "mode", rawpmu_mode_name(status->mode));
	add_count(object, "period", status->period);
	add_count(object, "samples", profile->rows.samples);
	add_count(object, "lost", status->lost);
	add_count(object, "throttled", status->throttled);
	add_count(object, "skipped", profile->skipped);
	add_count(object, "row_bytes", UINT64_C(1) << profile->rows.shift);
	if (profile->length)
		json_object_object_add(object, "workload", describe_workload(profile));
	return object;
}

void print_json_profile(FILE *out, const struct profile *profile)
{
	struct json_object *head = describe_profile(profile);

	fputs("{\n", out);
	json_object_object_foreach(head, key, value)
		fprintf(out, "  \"%s\": %s,\n", key, json_text(value, 0));
	json_object_put(head);
	fputs("  \"addresses\": [", out);
	for (uint32_t i = 0; i < profile->rows.nr_rows; i++) {
		struct json_object *row = describe_row(profile, &profile->rows.rows[i]);

		fprintf(out, "%s\n    %s", i ? "," : "", json_text(row, 0));
		json_object_put(row);
	}
	fputs("\n  ]\n}\n", out);
}

void print_csv(FILE *out, const struct profile *profile)
{
	for (size_t column = 0; column < ARRAY_SIZE(csv_columns); column++)
		fprintf(out, "%s,", csv_columns[column]);
	fputs("source\n", out);
	for (uint32_t i = 0; i < profile->rows.nr_rows; i++) {
		struct json_object *row = describe_row(profile, &profile->rows.rows[i]);

		for (size_t column = 0; column < ARRAY_SIZE(csv_columns); column++) {
			struct json_object *cell = json_object_object_get(row, csv_columns[column]);

			rp_put_csv(out, json_object_get_string(cell) ?: "", ",;");
			fputc(',', out);
		}
		fprintf(out, "%s\n", profile->status.source);
		json_object_put(row);
	}
}
