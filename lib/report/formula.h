/* SPDX-License-Identifier: MIT */
/* The syntax of formulas: perf's, which also covers the Python in Intel's files. */
#ifndef RP_REPORT_FORMULA_H
#define RP_REPORT_FORMULA_H

#include "report/graph.h"

struct rp_formula {
	const char *name; /* for messages */
	const char *text;
	struct rp_graph *graph;
	/* Gives the node that a name stands for, of RP_MISSING if none; or a negative errno. */
	int (*lookup)(const struct rp_formula *formula, const char *name);
	void *context;
};

/* Gives the formula's node, or a negative errno with the place and the cause. */
int rp_formula_parse(const struct rp_formula *formula);

#endif
