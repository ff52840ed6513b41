/* SPDX-License-Identifier: MIT */
#ifndef RP_COUNT_PLAN_H
#define RP_COUNT_PLAN_H

#include <rawpmu/plan.h>

#include "events/resolve.h"

enum rp_kind {
	RP_ON_CORE, /* it takes one of the CPU's counters */
	RP_OFF_CORE, /* perf's software events, and other PMUs' */
	RP_ELAPSED,
};

/* An event as it was asked for. */
struct rp_wish {
	char *name;
	char *text; /* or NULL if it was given by @attr */
	struct perf_event_attr attr;
	enum rp_kind kind;
	struct rp_scale scale;
	bool pinned, exclusive, weak; /* the modifiers D, e and W */
	bool joined; /* it shares a group with the one before */
	bool separate; /* its group takes nothing that is not joined to it */
};

struct rp_target {
	int id;
	bool may_be_gone; /* a thread that was found, not named */
};

struct rawpmu_plan {
	struct rawpmu_options options; /* with a backend that is ours, or NULL */
	size_t nr_wishes;
	struct rp_wish *wishes;
	bool on_cpus;
	size_t nr_targets;
	struct rp_target *targets;
	bool all_cpus;
	size_t nr_processes;
	int *processes; /* whose threads are among the targets */
};

/* Adds the threads that the plan's processes have started since. Returns how many, or -errno. */
int rp_plan_add_new_threads(struct rawpmu_plan *plan);

/* As rp_event_resolve(). */
int rp_wish_resolve(struct rp_event *event, const struct rp_wish *wish, const struct rp_core *core);

#endif
