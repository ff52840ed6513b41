/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_ADDR_OPTIONS_H
#define TOOLS_ADDR_OPTIONS_H

#include "addr.h"

struct options {
	struct request request;
	void (*print)(FILE *out, const struct profile *profile);
	const char *output, *svg, *trace;
	const char *workload_option; /* one that was given, and that only --workload takes */
	bool as_jevents, watches_hot, help;
};

/* Gives an exit status. */
int read_options(struct options *options, int argc, char **argv);

#endif
