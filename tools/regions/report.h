/* SPDX-License-Identifier: MIT */
/* Writes the merged tree, in each of its formats. */
#ifndef TOOLS_REGIONS_REPORT_H
#define TOOLS_REGIONS_REPORT_H

#include "regions/events.h"
#include "regions/tree.h"

struct region_report {
	FILE *out;
	const struct regions_request *request;
	const struct region_events *events;
	const struct region_tree *tree;
	double seconds; /* at the end of an interval, or 0 */
	const char *note; /* why there are no regions, or NULL */
	size_t nr_rows; /* written so far */
};

void write_region_table(struct region_report *report);
void write_region_csv(struct region_report *report, bool with_header);
void write_region_json(struct region_report *report);
void write_region_stacks(const struct region_report *report, bool as_flame_graph);

/* Calls @show for each different reason why some count is not exact. */
void for_each_reason(const struct region_report *report,
		     void (*show)(uint32_t quality, const char *reason, void *arg), void *arg);

/* Makes event_at() give the metrics of a region's totals. */
void compute_metrics(const struct region_events *events, const struct region *region);

/* An interval has none: they are kept only from the start. */
static inline bool has_extremes(const struct region_report *report, const struct region *region)
{
	return region->calls && !report->request->interval_ms;
}

static inline bool is_counted(const struct region *region, size_t event)
{
	return region->counts[event].quality != RAWPMU_NOT_COUNTED;
}

#endif
