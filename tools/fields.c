// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fields.h"
#include "support.h"
#include "util/text.h"

/* json-c writes a value that it could not allocate as null, and leaves out one that it cannot add. */
static void add(struct json_object *object, const char *key, struct json_object *value)
{
	if (key ? json_object_object_add(object, key, value) : json_object_array_add(object, value))
		out_of_memory();
}

void add_text(struct json_object *object, const char *key, const char *text)
{
	char *copy = text ? rp_valid_utf8(must(strdup(text))) : NULL;

	add(object, key, copy ? must(json_object_new_string(copy)) : NULL);
	free(copy);
}

void add_real(struct json_object *object, const char *key, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", number);
	add(object, key, isfinite(number) ? must(json_object_new_double_s(number, text)) : NULL);
}

void add_flag(struct json_object *object, const char *key, bool flag)
{
	add(object, key, must(json_object_new_boolean(flag)));
}

void add_number(struct json_object *object, const char *key, bool known, int64_t number)
{
	add(object, key, known ? must(json_object_new_int64(number)) : NULL);
}

void add_hex(struct json_object *object, const char *key, bool known, uint64_t number)
{
	char text[20];

	snprintf(text, sizeof(text), "0x%" PRIx64, number);
	add_text(object, key, known ? text : NULL);
}

struct json_object *add_child(struct json_object *parent, const char *key,
			      struct json_object *child)
{
	add(parent, key, must(child));
	return child;
}

const char *json_text(struct json_object *json, int style)
{
	const char *text = json_object_to_json_string_ext(
		json, style | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		out_of_memory();
	return text;
}

int print_json(struct json_object *json)
{
	puts(json_text(json, JSON_C_TO_STRING_PRETTY));
	json_object_put(json);
	return EXIT_SUCCESS;
}
