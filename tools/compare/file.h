/* SPDX-License-Identifier: MIT */
/* Reads a result file: one or more JSON objects from `rawpmu stat` or the harness. */
#ifndef TOOLS_COMPARE_FILE_H
#define TOOLS_COMPARE_FILE_H

#include <stddef.h>

#include "measurement.h"

struct result_file {
	struct measurement **list; /* in the file's order */
	size_t count;
	void *index; /* a search tree of the same */
	void *texts; /* a search tree of their texts, each stored once */
};

/* Says what is wrong and where if it fails. @file is to be freed either way. */
bool read_result_file(struct result_file *file, const char *path);

struct measurement *find_measurement(const struct result_file *file,
				     const struct measurement *like);

void free_result_file(struct result_file *file);

#endif
