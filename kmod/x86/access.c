// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens rdpmc to address spaces.
 *
 * The kernel recomputes CR4.PCE at every switch of address space, from a count of perf's mappings
 * in it. So we never write CR4: we set high bits of our own in that count, and force a switch.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/mmu_context.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <trace/events/sched.h>
#include <trace/events/tlb.h>

#include "compat.h"
#include "pmu/x86.h"
#include "tracepoint.h"
#include "user_access.h"
#include "x86/urgent.h"

#define MARK_SET BIT(29) /* it has a readable set */
#define MARK_POLICY BIT(30) /* it ran while access was open to all */

#define FORK_PAUSE_MS 10
#define FORK_PAUSES 100

/* From the first grant on, since a fork that has copied a mark may end after the last set has. */
static bool watches_forks;

static atomic_t *marks(struct mm_struct *mm)
{
	return &mm->context.perf_rdpmc_allowed;
}

static void mark(struct mm_struct *mm, int bit)
{
	if (mm && !(atomic_read(marks(mm)) & bit))
		atomic_or(bit, marks(mm));
}

static int drop_lazy_mm(void *unused)
{
	preempt_disable();
	leave_mm();
	preempt_enable();
	return 0;
}

/* A kernel thread displaces whatever runs there, and makes its return a real switch. */
static void force_switch(const struct cpumask *cpus)
{
	unsigned int id;

	/* A CPU that joins the mask after this reads the new marks. */
	smp_mb();
	cpus_read_lock();
	for_each_cpu_and(id, cpus, cpu_online_mask)
		rawpmu_run_urgently(id, drop_lazy_mm, NULL);
	cpus_read_unlock();
}

/* fork() copies the marks. The child has not run yet. */
static void unmark_child(void *data, struct task_struct *parent, struct task_struct *child)
{
	if (child->mm && child->mm != parent->mm)
		atomic_andnot(MARK_SET, marks(child->mm));
}

static struct rawpmu_probe fork_probes[] = {
	{ "sched_process_fork", unmark_child },
	{},
};

static void x86_grant(struct mm_struct *mm)
{
	RAWPMU_CHECK_PROBE(sched_process_fork, unmark_child);
	if (!watches_forks && rawpmu_probes_attach(fork_probes))
		return;
	watches_forks = true;
	mark(mm, MARK_SET);
	force_switch(mm_cpumask(mm));
}

static void x86_revoke(struct mm_struct *mm)
{
	atomic_andnot(MARK_SET, marks(mm));
	if (atomic_read(&mm->mm_users))
		force_switch(mm_cpumask(mm));
}

static int visit_mm(void *mm)
{
	drop_lazy_mm(NULL);
	kthread_use_mm(mm);
	kthread_unuse_mm(mm);
	return 0;
}

/*
 * The first time that a CPU enters an address space that may use rdpmc, the kernel zeroes the
 * counters that perf has left there. Get that over with before they count for the whole CPU.
 */
static void x86_prepare_cpu_counters(void)
{
	struct mm_struct *mm = current->mm;
	unsigned int id;

	if (!mm)
		return;
	atomic_inc(marks(mm));
	cpus_read_lock();
	for_each_online_cpu(id)
		rawpmu_run_urgently(id, visit_mm, mm);
	cpus_read_unlock();
	atomic_dec(marks(mm));
	force_switch(mm_cpumask(mm));
}

/* The marks count for nothing while sysfs's rdpmc switch is 0. */
static const char *kernel_obstacle(void)
{
	if (x86_user_may_read())
		return NULL;
	return "the kernel forbids rdpmc; write 1 to /sys/bus/event_source/devices/cpu/rdpmc (cpu_core on a hybrid)";
}

static const char *x86_obstacle(void)
{
	if (!watches_forks)
		return "without CONFIG_TRACEPOINTS a child would keep the registers; use the perf back end";
	return kernel_obstacle();
}

/* fork() holds the mmap lock for nearly all of its copy. Other writers give a false alarm. */
static bool is_being_copied(struct mm_struct *mm)
{
	if (!mmap_read_trylock(mm))
		return true;
	mmap_read_unlock(mm);
	return false;
}

/* Returns whether a fork in progress may hold a copy that no task has yet. */
static bool unmark_all_once(int bits)
{
	struct task_struct *process, *thread;
	bool may_be_copied = false;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		task_lock(thread);
		if (thread->mm) {
			may_be_copied |= atomic_fetch_andnot(bits, marks(thread->mm)) & bits;
			may_be_copied |= is_being_copied(thread->mm);
		}
		task_unlock(thread);
	}
	rcu_read_unlock();
	return may_be_copied;
}

static void unmark_all(int bits)
{
	int pauses = FORK_PAUSES;

	while (unmark_all_once(bits) && pauses--)
		msleep(FORK_PAUSE_MS);
	force_switch(cpu_online_mask);
}

static void mark_next(void *data, SCHED_SWITCH_ARGS)
{
	mark(next->mm, MARK_POLICY);
}

/* exec switches to its new address space without the scheduler, but passes here. */
static void mark_current(void *data, int reason, unsigned long pages)
{
	mark(current->mm, MARK_POLICY);
}

static struct rawpmu_probe probes[] = {
	{ "sched_switch", mark_next },
	{ "tlb_flush", mark_current },
	{},
};

static void withdraw_policy_marks(void)
{
	tracepoint_synchronize_unregister();
	unmark_all(MARK_POLICY);
}

static void x86_close_to_all(void)
{
	rawpmu_probes_detach(probes);
	withdraw_policy_marks();
}

static int x86_open_to_all(const char **why)
{
	int err = rawpmu_probes_attach(probes);
	const char *obstacle;

	RAWPMU_CHECK_PROBE(sched_switch, mark_next);
	RAWPMU_CHECK_PROBE(tlb_flush, mark_current);
	if (err == -EOPNOTSUPP)
		*why = "opening rdpmc needs a kernel with CONFIG_TRACEPOINTS; without it, write 2 to /sys/bus/event_source/devices/cpu/rdpmc";
	if (err) {
		/* The first probe may have run before the second failed. */
		withdraw_policy_marks();
		return err;
	}

	force_switch(cpu_online_mask);
	obstacle = kernel_obstacle();
	if (!current->mm || !obstacle)
		return 0;
	x86_close_to_all();
	return rawpmu_refuse(why, EOPNOTSUPP, obstacle);
}

/* A fork that is still under way may hold a copy of the mark. */
static void x86_exit(void)
{
	if (!watches_forks)
		return;
	unmark_all(MARK_SET);
	rawpmu_probes_detach(fork_probes);
	tracepoint_synchronize_unregister();
}

const struct rawpmu_user_access_ops rawpmu_x86_user_access = {
	.open_to_all = x86_open_to_all,
	.close_to_all = x86_close_to_all,
	.grant = x86_grant,
	.revoke = x86_revoke,
	.obstacle = x86_obstacle,
	.prepare_cpu_counters = x86_prepare_cpu_counters,
	.exit = x86_exit,
};
