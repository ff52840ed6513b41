// SPDX-License-Identifier: GPL-2.0-only
/*
 * A digest of the scheduler's records. A task that has run on a CPU is still there, running or with
 * one more switch; or it has migrated; or it has died; or it was born meanwhile. The last three can
 * also happen on other CPUs, so a change is no proof that one has.
 */
#include <linux/hash.h>
#include <linux/pid_namespace.h>

#include "compat.h"
#include "follow/census.h"

unsigned int rawpmu_births(void)
{
	return pid_ns_last_pid(&init_pid_ns);
}

static u64 mix(u64 digest, u64 value)
{
	return rol64((digest ^ value) * GOLDEN_RATIO_64, 32);
}

u64 rawpmu_take_census(unsigned int cpu, const struct task_struct *except)
{
	struct task_struct *process, *task;
	u64 census = rawpmu_births();

	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (task == except || task->flags & PF_KTHREAD)
			continue;
		census = mix(mix(census, task->pid), READ_ONCE(task->se.nr_migrations));
		if (task_cpu(task) == cpu)
			census = mix(mix(census, rawpmu_switches_of(task)),
				     READ_ONCE(task->on_cpu));
	}
	rcu_read_unlock();
	return census;
}
