// SPDX-License-Identifier: MIT
/*
 * Measures what the markers cost, so that it can be taken out.
 *
 * A probe makes three empty calls: a lone one, and an outer one around an inner one. If the costs
 * are right, all three count the same. Each step sends one more kind of marker through the inner
 * call, and whatever difference remains is its cost.
 */
#include <stdlib.h>

#include "region/recorder.h"

#define ROUNDS 11
#define LAYOUT_ATTEMPTS 4

struct rp_costs rp_costs[RP_REGIONS_MAX_EVENTS];

enum {
	LONE,
	OUTER,
	INNER
};

enum step {
	QUICK,
	SLOW_BEGIN,
	SLOW_END,
	TEXT
};

struct calibration {
	struct rp_recording *recording;
	enum rp_node_kind kind;
	rp_probe_fn *probe;
	struct rp_node *root, *nodes[RP_PROBE_NODES];
	const void *inner_key;
};

static void run_probe(const struct calibration *calibration, enum step step)
{
	struct rp_recording *recording = calibration->recording;
	struct rp_node *inner = calibration->nodes[INNER];

	if (step == SLOW_BEGIN)
		rp_cache_slot(recording, inner->parent, calibration->inner_key)->key = NULL;
	if (step == SLOW_END)
		inner->key = NULL;
	rp_barrier();
	recording->current = calibration->root;
	calibration->probe(step == TEXT);
	recording->current = NULL;
	rp_barrier();
}

/* Keeps @values in order. */
static void insert(int64_t *values, int count, int64_t value)
{
	for (; count > 0 && values[count - 1] > value; count--)
		values[count] = values[count - 1];
	values[count] = value;
}

static struct rp_cost *cost_of(struct rp_costs *costs, enum rp_node_kind kind, enum step step)
{
	if (step == QUICK)
		return &costs->quick[kind];
	if (step == SLOW_BEGIN)
		return &costs->slow_begin[kind];
	if (step == TEXT)
		return &costs->slow_end[RP_TEXT];
	if (kind == RP_NODE_FUNCTION)
		return &costs->slow_end[RP_FUNCTION];
	return &costs->slow_end[RP_LITERAL];
}

/* Corrects a cost by the error that is left. Interrupts and cold caches do not move a median. */
static void measure(const struct calibration *calibration, enum step step)
{
	size_t nr_events = calibration->recording->nr_events;
	struct rp_node *const *nodes = calibration->nodes;
	int64_t inner[nr_events][ROUNDS], outer[nr_events][ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < RP_PROBE_NODES; i++)
			rp_node_clear(nodes[i], nr_events);
		run_probe(calibration, step);
		for (size_t i = 0; i < nr_events; i++) {
			insert(inner[i], round, nodes[INNER]->events[i].total);
			insert(outer[i], round,
			       nodes[OUTER]->events[i].total - nodes[LONE]->events[i].total);
		}
	}
	for (size_t i = 0; i < nr_events; i++) {
		struct rp_costs *costs = &rp_costs[i];
		struct rp_cost *cost = cost_of(costs, calibration->kind, step);
		int64_t quick_inner = costs->quick[calibration->kind].inner;

		cost->inner += inner[i][ROUNDS / 2];
		cost->outer += outer[i][ROUNDS / 2];
		cost->inner -= quick_inner;
	}
	rp_apply_costs(calibration->recording, calibration->kind);
}

static bool are_all_cached(const struct calibration *calibration)
{
	for (int i = 0; i < RP_PROBE_NODES; i++) {
		const struct rp_node *node = calibration->nodes[i];

		if (rp_cache_slot(calibration->recording, node->parent, node->key)->node != node)
			return false;
	}
	return true;
}

/* Has the probe make its nodes. If two share a slot of the cache, both would always be slow. */
static bool lay_out(struct calibration *calibration)
{
	struct rp_recording *recording = calibration->recording;

	for (int attempt = 0; attempt < LAYOUT_ATTEMPTS; attempt++) {
		/* The cache and the buckets go on naming it, so its address must not be used again. */
		calibration->root = rp_shared_alloc(recording, sizeof(struct rp_node));
		if (!calibration->root)
			return false;
		calibration->root->stack = UINTPTR_MAX;
		recording->nr_probe_nodes = 0;
		run_probe(calibration, QUICK);
		if (recording->nr_probe_nodes < RP_PROBE_NODES)
			return false;
		if (!recording->may_be_quick || are_all_cached(calibration))
			break;
	}
	calibration->inner_key = calibration->nodes[INNER]->key;
	return true;
}

/* The probe's own markers stop and resume the clocks, so this keeps where they stood. */
void rp_calibrate(struct rp_recording *recording, enum rp_node_kind kind, rp_probe_fn *probe)
{
	struct calibration calibration = { recording, kind, probe };
	size_t nr_pooled = recording->nr_pooled;
	uint64_t stopped[RP_REGIONS_MAX_EVENTS];

	for (size_t i = 0; i < RP_REGIONS_MAX_EVENTS; i++)
		stopped[i] = recording->clocks[i].stopped;
	recording->nr_pooled = 0;
	recording->probe_nodes = calibration.nodes;
	rp_clocks_resume(recording);
	if (lay_out(&calibration)) {
		measure(&calibration, QUICK);
		measure(&calibration, SLOW_BEGIN);
		measure(&calibration, SLOW_END);
		if (kind == RP_NODE_REGION)
			measure(&calibration, TEXT);
	}
	recording->probe_nodes = NULL;
	recording->nr_pooled = nr_pooled;
	for (size_t i = 0; i < RP_REGIONS_MAX_EVENTS; i++)
		recording->clocks[i].stopped = stopped[i];
}

void rp_apply_costs(struct rp_recording *recording, enum rp_node_kind kind)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct rp_cost *cost = &rp_costs[i].quick[kind];

		recording->clocks[i].outer[kind] = cost->outer;
		recording->tree->events[i].inner[kind] = cost->inner;
		recording->tree->events[i].outer[kind] = cost->outer;
	}
}
