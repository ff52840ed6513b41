/* SPDX-License-Identifier: MIT */
#ifndef RP_COUNT_SCHEDULE_H
#define RP_COUNT_SCHEDULE_H

#include "count/set.h"

/* No PMU has more counters. */
#define RP_MAX_GROUP_SIZE 64

/* Whether these members can be on the counters at once: 1, 0, or a negative errno. */
typedef int rp_fits_fn(const struct rp_part *part, struct rp_member *const *group, size_t count);

/* Gives each member of a part a group, by the hints and limits. Returns how many there are. */
int rp_schedule(struct rp_part *part, rp_fits_fn *fits);

/* Lists the members of a group, in order. Returns their number. */
size_t rp_group_members(const struct rp_part *part, int group, struct rp_member **members);

#endif
