/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells afterwards whether a user task can have run on a CPU. */
#ifndef RAWPMU_FOLLOW_CENSUS_H
#define RAWPMU_FOLLOW_CENSUS_H

#include <linux/sched.h>

static inline unsigned long rawpmu_switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Changes whenever a task is born. */
unsigned int rawpmu_births(void);

/* Changes if any user task but @except runs on @cpu. */
u64 rawpmu_take_census(unsigned int cpu, const struct task_struct *except);

#endif
