/* SPDX-License-Identifier: MIT */
/* Turns a list of metrics, built-in, a vendor's or the user's, into a graph over events. */
#ifndef RP_REPORT_METRICS_H
#define RP_REPORT_METRICS_H

#include "report/graph.h"

#define RP_MAX_METRICS 1024

struct rawpmu_model;

struct rp_metric {
	char *name;
	char *unit;
	int node;
};

struct rp_metrics {
	struct rp_graph graph;
	struct rp_metric *list;
	size_t count;
};

/*
 * Fills zeroed @metrics, which are to be freed even on failure. @is_event may vouch for names that
 * @model does not know, such as those that the user gave to events.
 */
int rp_metrics_compile(struct rp_metrics *metrics, const char *list,
		       const struct rawpmu_model *model,
		       bool (*is_event)(const void *arg, const char *name), const void *arg);

void rp_metrics_free(struct rp_metrics *metrics);

#endif
