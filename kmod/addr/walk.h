/* SPDX-License-Identifier: GPL-2.0-only */
/* A walk over an array, in one of the patterns that uapi/rawpmu_addr.h lists. */
#ifndef RAWPMU_ADDR_WALK_H
#define RAWPMU_ADDR_WALK_H

#include <linux/types.h>

#include "uapi/rawpmu_addr.h"

struct walk {
	/* One of the two, once it is set up. */
	void *own;
	void __user *theirs;

	enum rawpmu_addr_pattern pattern;
	bool store, irqs_on;
	u32 stride, cells, seed;

	u32 cell; /* of the next step */
	u32 cold; /* the last cell other than the hot one */
	u64 random;
};

/* Fills in @setup's results too. */
int walk_init(struct walk *walk, struct rawpmu_addr_setup *setup);
void walk_destroy(struct walk *walk);
int walk_run(struct walk *walk, struct rawpmu_addr_run *run);

#endif
