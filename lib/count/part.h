/* SPDX-License-Identifier: MIT */
#ifndef RP_COUNT_PART_H
#define RP_COUNT_PART_H

#include "count/set.h"

/* Takes each member that @wanted accepts and no part has yet. On failure it keeps none. */
int rp_part_open(struct rp_part *part, const struct rp_backend *backend, bool tolerant,
		 bool (*wanted)(const struct rp_member *member));
void rp_part_close(struct rp_part *part, bool forked);

/*
 * For a back end's open(): calls @prepare for each member, with the position that it will have.
 * Where that fails because of the event, a tolerant part drops the member.
 */
int rp_part_prepare(struct rp_part *part,
		    int (*prepare)(struct rp_part *part, struct rp_member *member));

/* Whether a tolerant set goes on without what failed with @err. */
bool rp_is_tolerable(int err);

/* Keeps the last error as the reason why a member is not counted. */
int rp_member_give_up(struct rp_member *member, int err);

int rp_fail_no_target(const struct rawpmu_set *set, size_t target);

#endif
