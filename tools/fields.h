/* SPDX-License-Identifier: MIT */
/* The JSON that commands print. */
#ifndef TOOLS_FIELDS_H
#define TOOLS_FIELDS_H

#include <json.h>
#include <stdbool.h>

/* NULL, a number that is not finite, and one that is not @known become null. */
void add_text(struct json_object *object, const char *key, const char *text);
void add_real(struct json_object *object, const char *key, double number);
void add_number(struct json_object *object, const char *key, bool known, int64_t number);
void add_flag(struct json_object *object, const char *key, bool flag);

/* A code or an address, as an unpadded lower-case hex string. */
void add_hex(struct json_object *object, const char *key, bool known, uint64_t number);

/* Adds to an object, or for a NULL @key to an array. Returns @child. */
struct json_object *add_child(struct json_object *parent, const char *key,
			      struct json_object *child);

/* On one line, unless @style is JSON_C_TO_STRING_PRETTY. The text belongs to @json. */
const char *json_text(struct json_object *json, int style);

/* Prints and frees it. Gives an exit status. */
int print_json(struct json_object *json);

#endif
