// SPDX-License-Identifier: GPL-2.0-only
/* Follows tasks through context switches, fork, exec, exit and signals, while any set counts one. */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>

#include "binding.h"
#include "compat.h"
#include "load.h"
#include "sched.h"
#include "tracepoint.h"
#include "user_access.h"

static unsigned int followers;
static bool follows_signals;

static void on_switch(void *data, SCHED_SWITCH_ARGS)
{
	struct rawpmu_binding *binding;

	rawpmu_load_task(rawpmu_this_cpu(), next);
	if (unlikely(READ_ONCE(prev->exit_state))) {
		rawpmu_for_each_binding(binding, prev)
			rawpmu_unbind(binding);
	}
}

static void note_missed(struct rawpmu_set *set, u32 missed)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&set->lock, flags);
	set->missed |= missed;
	raw_spin_unlock_irqrestore(&set->lock, flags);
}

/* The child has not run yet. */
static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct rawpmu_binding *binding;

	if (rawpmu_user_access->forked)
		rawpmu_user_access->forked(child);
	rcu_read_lock();
	rawpmu_for_each_binding(binding, parent) {
		int err;

		if (!binding->set->inherited)
			continue;
		err = rawpmu_bind_child(binding, child);
		if (err && err != -ESRCH)
			note_missed(binding->set, RPMU_MISSED_NEW_TASK);
	}
	rcu_read_unlock();
}

static void follow_through_exec(struct rawpmu_binding *binding, bool guarded)
{
	struct rawpmu_set *set = binding->set;

	if (binding->state == RAWPMU_BARRED)
		return;
	if (set->ends_at_exec) {
		rawpmu_unbind(binding);
	} else if (guarded && !set->privileged) {
		/* In this order, a reset in between cannot hide the loss. */
		rawpmu_bar(binding);
		note_missed(set, RPMU_MISSED_PRIVILEGED_TASK);
	} else {
		WRITE_ONCE(binding->state, RAWPMU_COUNTED);
	}
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	bool guarded = bprm->secureexec || bprm->interp_flags & BINPRM_FLAGS_ENFORCE_NONDUMP;
	struct rawpmu_binding *binding;
	struct rawpmu_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = rawpmu_this_cpu();
	rawpmu_load_task(cpu, NULL);
	rawpmu_for_each_binding(binding, task)
		follow_through_exec(binding, guarded);
	rawpmu_load_task(cpu, task);
	local_irq_restore(flags);
}

/*
 * A handler may select another counter between a reader's two steps, and a second handler may
 * select the first again. No check in user mode could tell, so a reload changes the page's lock.
 */
static void on_signal(void *data, int sig, struct kernel_siginfo *info, struct k_sigaction *action)
{
	struct rawpmu_cpu *cpu;
	unsigned long flags;

	/* The kernel also passes here for the signals that it ignores or dies of. */
	if (action->sa.sa_handler == SIG_DFL || action->sa.sa_handler == SIG_IGN)
		return;
	local_irq_save(flags);
	cpu = rawpmu_this_cpu();
	if (cpu->reader == RAWPMU_READER_RUNNING)
		rawpmu_load_task(cpu, current);
	local_irq_restore(flags);
}

static struct rawpmu_probe signal_probes[] = {
	{ "signal_deliver", on_signal },
	{},
};

static struct rawpmu_probe probes[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
	{},
};

static int attach_probes(void)
{
	int err = rawpmu_probes_attach(probes);

	RAWPMU_CHECK_PROBE(sched_switch, on_switch);
	RAWPMU_CHECK_PROBE(sched_process_fork, on_fork);
	RAWPMU_CHECK_PROBE(sched_process_exec, on_exec);
	RAWPMU_CHECK_PROBE(signal_deliver, on_signal);
	follows_signals = rawpmu_readers_select();
	if (err || !follows_signals)
		return err;
	err = rawpmu_probes_attach(signal_probes);
	if (err)
		rawpmu_probes_detach(probes);
	return err;
}

int rawpmu_follow_tasks(const char **why)
{
	int err = 0;

	if (!followers)
		err = attach_probes();
	if (err == -EOPNOTSUPP)
		*why = "counting a thread needs a kernel with CONFIG_TRACEPOINTS; without it, use 'rawpmu program' and bare reads";
	if (!err)
		followers++;
	return err;
}

void rawpmu_unfollow_tasks(void)
{
	if (--followers)
		return;
	if (follows_signals)
		rawpmu_probes_detach(signal_probes);
	rawpmu_probes_detach(probes);
}
