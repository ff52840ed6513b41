/* SPDX-License-Identifier: MIT */
/* How the names of events, metrics and their groups are spelt, for the library and the command. */
#ifndef RP_UTIL_NAMES_H
#define RP_UTIL_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Writes @event for one PMU alone, as cycles:u becomes cpu_atom/cycles/u. False without room. */
bool rp_event_on_pmu(char *text, size_t size, const char *pmu, const char *event);

/* The length of a list's first metric: up to a comma outside brackets, quotes and pmu@terms@. */
size_t rp_metric_item_length(const char *list);

/* Whether two names are those that vendors give one metric: Retiring and tma_retiring. */
bool rp_same_metric(const char *a, const char *b);

/* Takes the next name off a list of @groups with semicolons between. False at the end. */
bool rp_take_group(const char **groups, char *name, size_t size);

/* The level that a group such as TopdownL1, Topdown_L1 or PipelineL1 stands for; or 0. */
int rp_topdown_level_of(const char *group);

/* Whether a metric's unit makes it a percentage of the slots or the cycles. */
bool rp_is_share_of_time(const char *unit);

#endif
