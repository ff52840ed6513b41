/* SPDX-License-Identifier: MIT */
/* What results need to know of a set, beyond the public calls. */
#ifndef RP_COUNT_TARGETS_H
#define RP_COUNT_TARGETS_H

#include <rawpmu.h>
#include <stdbool.h>

bool rp_set_counts_cpus(const struct rawpmu_set *set);

/* Without reading the event, as rawpmu_get_count() would. */
const char *rp_set_event_name(const struct rawpmu_set *set, size_t event);

#endif
