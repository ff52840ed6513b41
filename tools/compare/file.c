// SPDX-License-Identifier: MIT
#include <err.h>
#include <json.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "support.h"

#define FORMAT 1
#define MAX_MEBIBYTES 64
#define MAX_TEXT 1024 /* of what each event gets a copy of */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define CURE "write it again with 'rawpmu stat --json -o FILE'"

struct reader {
	struct result_file *file;
	const char *path;
	char *text;
	size_t size;
	size_t offset; /* of the object being read */
	long event; /* its event being read, from 1; or 0 */
};

static int by_key(const void *left, const void *right)
{
	const struct measurement *a = left, *b = right;
	int order = strcmp(a->region, b->region) ?: strcasecmp(a->event, b->event);

	return order ?: COMPARE(a->cpu, b->cpu);
}

struct measurement *find_measurement(const struct result_file *file, const struct measurement *like)
{
	struct measurement **found = tfind(like, &file->index, by_key);

	return found ? *found : NULL;
}

static void free_measurement(void *pointer)
{
	struct measurement *measurement = pointer;

	free(measurement->region);
	free(measurement->event);
	free(measurement->mode);
	free(measurement->core);
	free(measurement);
}

void free_result_file(struct result_file *file)
{
	tdestroy(file->index, free_measurement);
	free(file->list);
}

static bool complain(const struct reader *reader, const char *subject, const char *cause)
{
	size_t line = 1, column = 1;
	char event[32] = "";

	for (size_t i = 0; i < reader->offset; i++) {
		line += reader->text[i] == '\n';
		column = reader->text[i] == '\n' ? 1 : column + 1;
	}
	if (reader->event)
		snprintf(event, sizeof(event), "in event %ld, ", reader->event);
	warnx("%s:%zu:%zu: %s%s %s", reader->path, line, column, event, subject, cause);
	return false;
}

/* An absent member leaves @number as it is. */
static bool take_number(const struct reader *reader, struct json_object *object, const char *key,
			double least, double *number)
{
	struct json_object *member = json_object_object_get(object, key);

	if (!member)
		return true;
	*number = json_object_get_double(member);
	if (!json_object_is_type(member, json_type_int) &&
	    !json_object_is_type(member, json_type_double))
		return complain(reader, key, "is not a number; write it without quotes or commas");
	return (*number >= least && *number <= 0x1p64) || complain(reader, key, "is out of range");
}

static const char *text_of(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

static bool is_word(const char *text, const char *word)
{
	text += strspn(text, " ");
	if (strncasecmp(text, word, strlen(word)) != 0)
		return false;
	text += strlen(word);
	return !text[strspn(text, " ")];
}

static const char *doubt_about(const char *quality)
{
	if (is_word(quality, "exact") || is_word(quality, "scaled"))
		return NULL;
	if (is_word(quality, "not-counted"))
		return "not counted";
	if (is_word(quality, "partial"))
		return "partial";
	return is_word(quality, "disturbed") ? "disturbed" : "of unknown quality";
}

/* Joins two sets of samples, so that what lies between their means counts as noise too. */
static void pool(struct measurement *all, const struct measurement *run)
{
	double samples = all->samples + run->samples, step = run->value - all->value;

	all->squares += run->squares + step * step * all->samples * run->samples / samples;
	all->value += step * run->samples / samples;
	all->samples = samples;
	all->scaled |= run->scaled;
	all->doubt = all->doubt ?: run->doubt;
	if (strcasecmp(all->core, run->core) != 0 || strcasecmp(all->mode, run->mode) != 0)
		all->doubt = "from several cores or modes";
}

static void add(struct result_file *file, struct measurement *run)
{
	struct measurement *all = *(struct measurement **)must(tsearch(run, &file->index, by_key));

	if (all != run) {
		pool(all, run);
		free_measurement(run);
		return;
	}
	file->list = room_for(file->list, file->count, sizeof(struct measurement *));
	file->list[file->count++] = run;
}

static bool read_event(const struct reader *reader, struct json_object *top,
		       struct json_object *event)
{
	struct json_object *machine = json_object_object_get(top, "machine");
	struct measurement run = { .operations = 1, .samples = 1, .value = NAN };
	const char *quality = text_of(event, "quality");
	double spread = 0, cpu = -1;

	if (!json_object_is_type(json_object_object_get(event, "name"), json_type_string))
		return complain(reader, "name", "is missing or is not text; " CURE);
	if (!json_object_object_get_ex(event, "value", NULL) || !*quality)
		return complain(reader, *quality ? "value" : "quality", "is missing; " CURE);
	if (json_object_object_get(event, "thread"))
		return complain(reader, "a thread", "has no match in another run; leave -A out");
	if (!take_number(reader, top, "operations", 1, &run.operations) ||
	    !take_number(reader, event, "value", 0, &run.value) ||
	    !take_number(reader, event, "samples", 1, &run.samples) ||
	    !take_number(reader, event, "spread", 0, &spread) ||
	    !take_number(reader, event, "cpu", 0, &cpu))
		return false;
	run.region = must(strdup(text_of(top, "name")));
	run.event = must(strdup(text_of(event, "name")));
	run.mode = must(strdup(text_of(event, "mode")));
	run.core = must(strdup(*text_of(machine, "core") ? text_of(machine, "core") :
							   text_of(top, "machine")));
	run.cpu = (int)fmin(cpu, INT32_MAX);
	run.doubt = isnan(run.value) ? "not counted" : doubt_about(quality);
	run.scaled = is_word(quality, "scaled");
	run.is_clock = !strcmp(text_of(event, "unit"), "ns");
	run.value /= run.operations;
	run.squares = spread * spread * (run.samples - 1);
	add(reader->file, memcpy(must(malloc(sizeof(run))), &run, sizeof(run)));
	return true;
}

static bool read_results(struct reader *reader, struct json_object *top)
{
	struct json_object *events = json_object_object_get(top, "events");
	double format = 0;

	if (!take_number(reader, top, "format", 1, &format))
		return false;
	if (format == 0)
		return complain(reader, "format", "is missing, so this is no result file; " CURE);
	if (format != FORMAT)
		return complain(reader, "format", "is newer than this rawpmu reads; upgrade it");
	if (!json_object_object_get(top, "machine"))
		return complain(reader, "machine", "is missing; " CURE);
	if (!json_object_is_type(events, json_type_array) || !json_object_array_length(events))
		return complain(reader, "events", "is not a list of events; " CURE);
	if (strlen(text_of(top, "name")) > MAX_TEXT || strlen(text_of(top, "machine")) > MAX_TEXT)
		return complain(reader, "name or machine", "is over the limit of 1024 bytes");
	if (json_object_object_get(top, "time"))
		return complain(reader, "an interval", "is no total; leave -I out");
	for (size_t i = 0; i < json_object_array_length(events); i++) {
		reader->event = (long)i + 1;
		if (!read_event(reader, top, json_object_array_get_idx(events, i)))
			return false;
	}
	reader->event = 0;
	return true;
}

/* Concatenated files have a mark before each part. */
static bool find_next(struct reader *reader)
{
	for (;; reader->offset += strlen(BYTE_ORDER_MARK)) {
		reader->offset += strspn(reader->text + reader->offset, " \t\r\n");
		if (strncmp(reader->text + reader->offset, BYTE_ORDER_MARK, 3) != 0)
			return reader->offset < reader->size;
	}
}

static bool read_next(struct reader *reader, struct json_tokener *tokener)
{
	struct json_object *json = json_tokener_parse_ex(tokener, reader->text + reader->offset,
							 (int)(reader->size - reader->offset));
	enum json_tokener_error error = json_tokener_get_error(tokener);
	bool ok = !error && read_results(reader, json);

	json_object_put(json);
	reader->offset += json_tokener_get_parse_end(tokener);
	if (error == json_tokener_continue)
		return complain(reader, "the file", "ends in the middle; " CURE);
	return error ? complain(reader, "this is not JSON:", json_tokener_error_desc(error)) : ok;
}

static bool read_text(struct reader *reader)
{
	const size_t limit = (size_t)MAX_MEBIBYTES << 20;
	FILE *stream = strcmp(reader->path, "-") ? fopen(reader->path, "re") : stdin;
	bool ok;

	/* Only the pages that are read into take memory. */
	reader->text = must(malloc(limit + 2));
	reader->size = stream ? fread(reader->text, 1, limit + 1, stream) : 0;
	reader->text[reader->size] = '\0';
	ok = stream && !ferror(stream);
	if (!ok)
		warn("cannot read %s", reader->path);
	if (stream && stream != stdin)
		fclose(stream);
	if (ok && reader->size > limit)
		return complain(reader, "the file", "is over the limit of 64 MiB");
	if (ok && strlen(reader->text) < reader->size)
		return complain(reader, "the file", "is binary or UTF-16; save it as UTF-8");
	return ok;
}

bool read_result_file(struct result_file *file, const char *path)
{
	struct json_tokener *tokener = must(json_tokener_new());
	struct reader reader = { file, path };
	bool ok = read_text(&reader);

	while (ok && find_next(&reader))
		ok = read_next(&reader, tokener);
	if (ok && !file->count)
		ok = complain(&reader, "the file", "is empty; " CURE);
	json_tokener_free(tokener);
	free(reader.text);
	return ok;
}
