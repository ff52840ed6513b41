/* SPDX-License-Identifier: MIT */
/* The memory behind rawpmu_read(), and who may use its inline path. */
#ifndef RP_COUNT_HANDLE_H
#define RP_COUNT_HANDLE_H

#include "count/set.h"

/* A page of handles, and right above it a page of the kernel's. */
struct rp_area {
	struct rp_area *next;
	struct rawpmu_counter *handles;
	const void *page;
};

/* Gives every member a handle that leads to the slow path. */
int rp_plain_handles_new(struct rawpmu_set *set);
void rp_plain_handles_free(struct rawpmu_set *set);

/* Maps the first page of @fd for a part. Returns NULL, with errno, if it cannot. */
struct rp_area *rp_area_new(struct rp_part *part, int fd);
void rp_areas_free(struct rp_area *areas, bool forked);

/* Moves a member to the handle in @position of an area. On Arm, it reads through @stub. */
void rp_area_attach(struct rp_area *area, size_t position, struct rp_member *member,
		    uintptr_t stub);

/* The count in a member's page while it is off its register; else 0. */
uint64_t rp_parked_count(const struct rp_member *member);

/* Makes the calling thread the one that may read a set's registers, until it exits. */
int rp_owner_claim(struct rawpmu_set *set);
void rp_owner_allow(struct rawpmu_set *set, bool allow);
void rp_owner_release(struct rawpmu_set *set);

#endif
