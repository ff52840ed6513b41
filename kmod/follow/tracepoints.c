// SPDX-License-Identifier: GPL-2.0-only
/* Follows tasks by the scheduler's tracepoints, which tell of everything, signals too. */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>

#include "follow/follow.h"
#include "tracepoint.h"
#include "user_access.h"

static bool follows_signals;

static void on_switch(void *data, SCHED_SWITCH_ARGS)
{
	rawpmu_follow_switch(prev, next);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	rawpmu_follow_fork(parent, child);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	rawpmu_follow_exec(bprm_is_secure(bprm) ||
			   bprm->interp_flags & BINPRM_FLAGS_ENFORCE_NONDUMP);
}

/*
 * A handler may select another counter between a reader's two steps, and a second handler may
 * select the first again. No check in user mode could tell, so a reload changes the page's lock.
 */
static void on_signal(void *data, int sig, kernel_siginfo_t *info, struct k_sigaction *action)
{
	struct rawpmu_cpu *cpu;
	unsigned long flags;

	/* The kernel also passes here for the signals that it ignores or dies of. */
	if (action->sa.sa_handler == SIG_DFL || action->sa.sa_handler == SIG_IGN)
		return;
	local_irq_save(flags);
	cpu = rawpmu_this_cpu();
	if (cpu->reader == RAWPMU_READER_RUNNING)
		rawpmu_load_current(cpu);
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

static void detach_probes(void)
{
	if (follows_signals)
		rawpmu_probes_detach(signal_probes);
	rawpmu_probes_detach(probes);
}

const struct rawpmu_follow_ops rawpmu_follow = {
	.sees_signals = true,
	.start = attach_probes,
	.stop = detach_probes,
};
