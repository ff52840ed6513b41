/* SPDX-License-Identifier: MIT */
/* Controls and reads an open part. None of these but the first records an error. */
#ifndef RP_COUNT_HISTORY_H
#define RP_COUNT_HISTORY_H

#include "count/set.h"

int rp_history_open(struct rp_part *part);

int rp_part_control(struct rp_part *part, enum rp_op op);

/* Audits every count, and keeps the findings. Those of a stopped part stand until it starts. */
int rp_part_audit(struct rp_part *part);

/*
 * Adds to @sums, which start at member @first, what was counted since the last reset. Where that
 * cannot be read, it adds what was last read, so that a count never falls. Async-signal-safe.
 */
int rp_part_read(const struct rp_part *part, size_t target, size_t first, size_t count,
		 struct rp_reading *sums);

/* Reads one member, with all the evidence that there is for it. */
int rp_part_examine(const struct rp_part *part, size_t target, size_t member,
		    struct rp_reading *reading);

#endif
