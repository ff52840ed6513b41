/* SPDX-License-Identifier: GPL-2.0-only */
/* What a region or an instrumented call costs, by the clock of a guest that counts instructions. */
#ifndef SELFTESTS_BUDGET_MARKERS_H
#define SELFTESTS_BUDGET_MARKERS_H

#include <stdio.h>
#include <stdlib.h>

/*
 * Runs a shell command that ends in the program "marked". Returns the instructions that it prints,
 * or 0.
 */
static inline unsigned long cost_printed_by(const char *command)
{
	FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c) */
	unsigned long cost = 0;

	if (!output)
		return 0;
	if (fscanf(output, "%lu", &cost) != 1)
		cost = 0;
	return pclose(output) ? 0 : cost;
}

/* @what is "regions" or "calls". A row that is not exact gives 0, since its markers may do less. */
static inline unsigned long cost_of_markers(const char *what, const char *events,
					    const char *backend)
{
	char command[512];

	snprintf(
		command, sizeof(command),
		"rawpmu regions -x, -o /tmp/marked.csv --backend %s -e %s ./marked %s && grep -q exact /tmp/marked.csv",
		backend, events, what);
	return cost_printed_by(command);
}

#endif
