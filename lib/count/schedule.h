/* SPDX-License-Identifier: MIT */
#ifndef RP_COUNT_SCHEDULE_H
#define RP_COUNT_SCHEDULE_H

#include "control/holder.h"
#include "count/set.h"

/* No PMU has more counters. */
#define RP_MAX_GROUP_SIZE 64

/* What the scheduler asks of a back end. */
struct rp_counters {
	/*
	 * Whether these members can be on the counters at once: 1, 0, or a negative errno. The first
	 * @nr_pinned of them have to stay where they are while other groups come and go.
	 */
	int (*fits)(const struct rp_part *part, struct rp_member *const *group, size_t count,
		    size_t nr_pinned);
	/* Writes who has some of the counters. False if nobody has, or nobody is known to. */
	bool (*name_holder)(const struct rp_part *part, char holder[RP_HOLDER_MAX]);
};

/* Gives each member of a part a group, by the hints and limits. Returns how many there are. */
int rp_schedule(struct rp_part *part, const struct rp_counters *counters);

/* Lists the members of a group, in order. Returns their number. */
size_t rp_group_members(const struct rp_part *part, int group, struct rp_member **members);

#endif
