/* SPDX-License-Identifier: MIT */
/* Cuts a result file into its JSON values, within limits, and says where a fault lies. */
#ifndef TOOLS_COMPARE_SOURCE_H
#define TOOLS_COMPARE_SOURCE_H

#include <json.h>
#include <stdbool.h>

#define CURE "write it again with 'rawpmu stat --json -o FILE'"

struct source {
	const char *path;
	char *text;
	size_t size;
	size_t offset; /* of the value being read, or of the fault in it */
	size_t next; /* where to look for the next value */
	long event; /* that value's event being read, from 1; or 0 */
	struct json_tokener *tokener;
};

/* "-" is stdin. Says what is wrong if it fails. @source is to be closed either way. */
bool open_source(struct source *source, const char *path);
void close_source(struct source *source);

/* Moves on to the next value, if there is one. */
bool find_value(struct source *source);

/* Parses it, or says what is wrong. The caller frees @json either way. */
bool parse_value(struct source *source, struct json_object **json);

/* Prints the place, @subject and @cause. Returns false. */
bool complain(const struct source *source, const char *subject, const char *cause);

#endif
