/* SPDX-License-Identifier: MIT */
/* One event, as perf takes it. */
#ifndef RP_COUNT_PERF_EVENT_H
#define RP_COUNT_PERF_EVENT_H

#include "count/set.h"

/* An event has a variant for each type of core that counts it, or each instance of its PMU. */
struct rp_variant {
	struct perf_event_attr attr;
	size_t member; /* its index */
	int core; /* its position in rp_cores(), or -1 */
	bool readable; /* its register holds its count */
	bool has_cpus;
	cpu_set_t cpus; /* the only ones to open it on */
};

struct rp_variants {
	size_t count;
	struct rp_variant *all;
};

/* How many PMUs the cores have between them; more than one on a hybrid. */
unsigned int rp_perf_nr_pmus(void);

/* Appends the variants that perf accepts for the set's targets, and sets the member's mode. */
int rp_perf_add_variants(struct rp_variants *variants, struct rp_member *member);

/* Each returns a descriptor, or -errno with no error recorded. @leader is one, or -1. */
int rp_perf_open(struct perf_event_attr *attr, const struct rawpmu_set *set, size_t target,
		 int leader);
int rp_perf_open_on_self(struct perf_event_attr *attr, int leader);

/* Records the cause of @err, from one of those, and its cure. */
int rp_perf_fail(int err, const struct rp_member *member, size_t target);

bool rp_variant_suits(const struct rp_variant *variant, const struct rawpmu_set *set,
		      size_t target);

#endif
