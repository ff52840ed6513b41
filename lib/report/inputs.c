// SPDX-License-Identifier: MIT
/* Puts the events that metrics are made of into a plan. */
#include <rawpmu/report.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "report/metrics.h"

static void list_inputs(const struct rp_metrics *metrics, const struct rp_event_names *planned,
			bool *needed, FILE *list)
{
	const struct rp_node *nodes = metrics->graph.nodes;
	const char *comma = "";

	for (size_t i = 0; i < metrics->count; i++)
		needed[metrics->list[i].node] = true;
	rp_graph_mark(&metrics->graph, needed);
	for (int i = 0; i < metrics->graph.nr_nodes; i++) {
		needed[i] &= nodes[i].op == RP_EVENT &&
			     !rp_event_names_have(planned, nodes[i].text);
		for (int earlier = 0; needed[i] && earlier < i; earlier++)
			if (needed[earlier] && !strcasecmp(nodes[earlier].text, nodes[i].text))
				needed[i] = false;
		if (needed[i]) {
			fprintf(list, "%s%s", comma, nodes[i].text);
			comma = ",";
		}
	}
}

/* In a single addition, so that a failure leaves the plan as it was. */
static int add_inputs(const struct rp_metrics *metrics, struct rawpmu_plan *plan,
		      const struct rp_event_names *planned, enum rawpmu_schedule schedule)
{
	bool *needed = calloc(metrics->graph.nr_nodes + 1, sizeof(*needed));
	char *events = NULL;
	size_t length = 0;
	FILE *list = needed ? open_memstream(&events, &length) : NULL;
	int err = 0;

	if (list)
		list_inputs(metrics, planned, needed, list);
	if (!list || fclose(list))
		err = rp_no_memory();
	else if (length)
		err = rawpmu_plan_add(plan, events, schedule);
	free(events);
	free(needed);
	return err;
}

int rawpmu_plan_add_metrics(struct rawpmu_plan *plan, const char *metrics,
			    enum rawpmu_schedule schedule)
{
	struct rp_metrics compiled = { 0 };
	struct rp_event_names planned = { rawpmu_plan_size(plan) };
	int err;

	for (size_t i = 0; i < planned.count; i++)
		planned.names[i] = rawpmu_plan_name(plan, i);
	err = rp_metrics_compile(&compiled, metrics, NULL, &planned);
	if (!err)
		err = add_inputs(&compiled, plan, &planned, schedule);
	rp_metrics_free(&compiled);
	return err;
}
