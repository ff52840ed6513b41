// SPDX-License-Identifier: GPL-2.0-only
/* Follows tasks by the thread notifier, which every 32-bit Arm kernel has for its coprocessors. */
#include <linux/notifier.h>
#include <asm/thread_notify.h>

#include "follow/exec.h"
#include "follow/follow.h"

static int notify(struct notifier_block *block, unsigned long reason, void *thread)
{
	struct task_struct *task = thread_task(thread);

	if (reason == THREAD_NOTIFY_SWITCH)
		rawpmu_follow_switch(current, task);
	else if (reason == THREAD_NOTIFY_COPY)
		rawpmu_follow_fork(current, task);
	/* Another task's exit is a fork that has failed. Our own shows at our last switch. */
	else if (reason == THREAD_NOTIFY_EXIT && task != current)
		rawpmu_follow_gone(task);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = notify };

static int start(void)
{
	rawpmu_execs_start();
	return thread_register_notifier(&notifier);
}

static void stop(void)
{
	thread_unregister_notifier(&notifier);
}

const struct rawpmu_follow_ops rawpmu_follow = {
	.feature = RPMU_FEATURE_FOLLOWS_BY_NOTIFIER,
	.exit = rawpmu_execs_exit,
	.start = start,
	.stop = stop,
	.follows_current = rawpmu_current_is_bound,
	.after_exec = rawpmu_follow_exec,
};
