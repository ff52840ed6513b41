/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the module learns that a task has been switched, has forked, has run a new program or is
 * gone. Kbuild links the first of these ways that the kernel allows:
 *
 * tracepoints.c	the scheduler's tracepoints
 * notifier.c		32-bit Arm's thread notifier
 * perf.c		a software PMU of our own, which perf calls at each switch
 * none.c		nothing: the task is kept on one CPU, and that CPU is counted
 */
#ifndef RAWPMU_FOLLOW_H
#define RAWPMU_FOLLOW_H

#include "binding.h"
#include "compat.h"
#include "lifecycle.h"
#include "load.h"

enum rawpmu_moment {
	RAWPMU_BEFORE_START,
	RAWPMU_ANY_TIME,
	RAWPMU_AFTER_STOP,
};

/* All the operations are optional. */
struct rawpmu_follow_ops {
	u32 feature; /* the RPMU_FEATURE_* that names this way, if any does */
	bool sees_signals; /* it reloads a reader's sets before a signal handler runs */

	/* The module is being loaded, or unloaded. */
	int (*init)(void);
	void (*exit)(void);

	/* Where tasks are kept: the CPU for a new set on @task. */
	unsigned int (*choose_cpu)(struct task_struct *task);

	/* These run under rawpmu_lock. */

	/* The first set on a task is being opened, or the last has ended. */
	int (*start)(void);
	void (*stop)(void);
	/* @set has been bound for @task, which is not in the middle of an exec. */
	int (*attach)(struct rawpmu_set *set, struct task_struct *task);
	/* @set has ended, whether or not it was attached. */
	void (*detach)(struct rawpmu_set *set);

	/* For exec.c, in the task itself: whether to call after_exec(), which may sleep. */
	bool (*follows_current)(void);
	void (*after_exec)(bool guarded);

	/* Marks @set for what it has miscounted since the last audit. */
	void (*audit)(struct rawpmu_set *set, enum rawpmu_moment moment);
};

extern const struct rawpmu_follow_ops rawpmu_follow;

int rawpmu_follow_init(void);
void rawpmu_follow_exit(void);

/* Counted, under rawpmu_lock. */
int rawpmu_follow_tasks(void);
void rawpmu_unfollow_tasks(struct rawpmu_set *set);

/* What a way calls when it sees something happen. */
void rawpmu_follow_child(struct rawpmu_binding *parent, struct task_struct *child);
void rawpmu_follow_fork(struct task_struct *parent, struct task_struct *child);
void rawpmu_follow_through_exec(struct rawpmu_binding *binding, bool guarded);
void rawpmu_follow_exec(bool guarded);
void rawpmu_follow_gone(struct task_struct *task);
bool rawpmu_current_is_bound(void);

/* Whether a set on a task is really one on the CPU where that task is kept. */
static inline bool rawpmu_tasks_are_kept(void)
{
	return rawpmu_follow.choose_cpu;
}

static inline void rawpmu_follow_audit(struct rawpmu_set *set, enum rawpmu_moment moment)
{
	if (rawpmu_follow.audit)
		rawpmu_follow.audit(set, moment);
}

/*
 * Arm's KVM rewrites the access when a guest's thread leaves the CPU, which is after we have set
 * it. arm/probes.c undoes that where it can. Elsewhere an interrupt does, once the switch is over.
 */
static inline void rawpmu_follow_leave(struct task_struct *prev)
{
	if (!IS_ENABLED(CONFIG_KRETPROBES) && task_has_preempt_notifiers(prev))
		rawpmu_repair_soon();
}

/* With interrupts off, under the runqueue's lock. */
static inline void rawpmu_follow_switch(struct task_struct *prev, struct task_struct *next)
{
	rawpmu_load_task(rawpmu_this_cpu(), next);
	rawpmu_follow_leave(prev);
	if (unlikely(READ_ONCE(prev->exit_state)))
		rawpmu_follow_gone(prev);
}

#endif
