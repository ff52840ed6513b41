// SPDX-License-Identifier: MIT
/* Lets a thread read and forget its own totals for a region, as LIKWID's markers can. */
#include <string.h>
#include <sys/param.h>

#include "count/set.h"
#include "region/recorder.h"

#define for_each_node(node, recording)                        \
	for (uint32_t offset_ = (recording)->tree->last_node; \
	     offset_ && ((node) = rp_shared_at(offset_)); offset_ = (node)->previous)

/* Whether @node or any above it has the marker's name. */
static bool is_within(const struct rp_node *node, const struct rp_marker *marker, uint64_t id)
{
	for (; node->parent; node = node->parent)
		if (rp_node_matches(node, marker, id))
			return true;
	return false;
}

void rp_region_reset(const char *name)
{
	const struct rp_marker marker = { RP_TEXT, name };
	struct rp_node *node, *current = rp_recording_pause(false);
	uint64_t id = rp_marker_id(&marker);

	if (!current)
		return;
	for_each_node(node, rp_recording)
	{
		if (is_within(node, &marker, id))
			rp_node_clear(node, rp_recording->nr_events);
	}
	rp_recording_resume(current);
}

/* A recursive call is already part of the one around it. */
static uint64_t sum_calls(const struct rp_recording *recording, const struct rp_marker *marker,
			  double *sums)
{
	uint64_t id = rp_marker_id(marker), calls = 0;
	const struct rp_node *node;

	for_each_node(node, recording)
	{
		if (!rp_node_matches(node, marker, id))
			continue;
		calls += node->calls;
		if (is_within(node->parent, marker, id))
			continue;
		for (size_t i = 0; i < recording->nr_events; i++) {
			int64_t inner = recording->tree->events[i].inner[RP_NODE_REGION];

			sums[i] += (double)MAX(node->events[i].total - (int64_t)node->calls * inner,
					       0);
		}
	}
	return calls;
}

/* By the first event that is a time, or 0. */
static double seconds_in(const struct rawpmu_set *set, const double *sums)
{
	for (size_t i = 0; set && i < set->size; i++)
		if (!strcmp(set->evsels[i].scale.unit, "ns"))
			return sums[i] / 1e9;
	return 0;
}

uint64_t rp_region_get(const char *name, double *totals, size_t *size, double *seconds)
{
	struct rp_node *current = rp_recording_pause(false);
	const struct rp_recording *recording = rp_recording;
	double sums[RP_REGIONS_MAX_EVENTS] = { 0 };
	uint64_t calls;

	*seconds = 0;
	if (!current) {
		*size = 0;
		return 0;
	}
	calls = sum_calls(recording, &(struct rp_marker){ RP_TEXT, name }, sums);
	*seconds = seconds_in(recording->set, sums);
	*size = MIN(*size, recording->nr_events);
	for (size_t i = 0; i < *size; i++)
		totals[i] = sums[i];
	rp_recording_resume(current);
	return calls;
}
