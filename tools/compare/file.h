/* SPDX-License-Identifier: MIT */
/* Reads a result file: one or more JSON objects from `rawpmu stat` or the harness. */
#ifndef TOOLS_COMPARE_FILE_H
#define TOOLS_COMPARE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* An event of a region, over all the runs of it in a file. Values are per operation. */
struct measurement {
	char *region; /* or "" */
	char *event;
	char *mode; /* or "" */
	char *core;
	int cpu; /* or -1 */
	const char *doubt; /* why the value cannot be used, or NULL */
	bool scaled;
	bool is_clock;
	double operations;
	double samples;
	double value;
	double squares; /* the sum of the samples' squared deviations */
};

struct result_file {
	struct measurement **list; /* in the file's order */
	size_t count;
	void *index;
};

/* Says what is wrong and where if it fails. @file is to be freed either way. */
bool read_result_file(struct result_file *file, const char *path);

struct measurement *find_measurement(const struct result_file *file,
				     const struct measurement *like);

void free_result_file(struct result_file *file);

#endif
