// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows tasks by a software PMU that counts nothing. Each set puts one of its events on its task,
 * which we call a watch. perf adds a watch when its task comes in and deletes it when that leaves,
 * and copies it to each child that inherits the set.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "follow/census.h"
#include "follow/exec.h"
#include "follow/follow.h"

/* One that we made, and have to release. Its copies go with it. */
struct watch {
	struct list_head link;
	struct rawpmu_set *set;
	struct perf_event *event;
	bool is_first; /* the set's own, and not a replacement */
};

static LIST_HEAD(watches); /* under rawpmu_lock */
static DEFINE_PER_CPU(unsigned int, nr_added); /* of the current task's watches */
static struct pmu pmu;

/* A copy may outlast its set for a moment, so a watch names the set but never points to it. */
static struct rawpmu_binding *binding_for(const struct perf_event *event, struct task_struct *task)
{
	struct rawpmu_binding *binding;

	rawpmu_for_each_binding(binding, task) {
		if ((unsigned long)binding->set == event->attr.config)
			return binding;
	}
	return NULL;
}

static void unbind(const struct perf_event *event, struct task_struct *task)
{
	struct rawpmu_binding *binding;

	rcu_read_lock();
	binding = binding_for(event, task);
	if (binding)
		rawpmu_unbind(binding);
	rcu_read_unlock();
}

/* A copy that was never added belongs to a fork that failed, or to a set that has ended. */
static void destroy_copy(struct perf_event *event)
{
	if (event->hw.state == PERF_HES_STOPPED)
		unbind(event, event->hw.target);
}

/* No program can give an event this, so it tells ours from theirs. */
static void never_overflows(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

static int watch_init(struct perf_event *event)
{
	struct rawpmu_binding *parent;

	if (event->attr.type != pmu.type || event->overflow_handler != never_overflows)
		return -ENOENT;
	if (!event->parent)
		return 0;

	event->hw.state = PERF_HES_STOPPED;
	event->destroy = destroy_copy;
	rcu_read_lock();
	parent = binding_for(event, current);
	if (parent)
		rawpmu_follow_child(parent, event->hw.target);
	rcu_read_unlock();
	return 0;
}

static int watch_add(struct perf_event *event, int flags)
{
	struct rawpmu_cpu *cpu = rawpmu_this_cpu();

	/* Between two related tasks perf would swap the contexts, and call nobody. */
	event->ctx->pin_count++;
	event->hw.state = 0;
	event->hw.config = rawpmu_switches_of(current);
	if (__this_cpu_inc_return(nr_added) == 1) {
		cpu->task = RAWPMU_TASK_FOLLOWED;
		rawpmu_load_current(cpu);
	}
	return 0;
}

/* An exiting task deletes its watches itself. At any other time a switch or an interrupt does. */
static bool is_last_deletion(const struct perf_event *event)
{
	return current->flags & PF_EXITING && !in_interrupt() &&
	       event->hw.config == rawpmu_switches_of(current);
}

static void watch_del(struct perf_event *event, int flags)
{
	struct rawpmu_cpu *cpu = rawpmu_this_cpu();

	event->ctx->pin_count--;
	if (!__this_cpu_dec_return(nr_added)) {
		cpu->task = RAWPMU_TASK_UNSEEN;
		rawpmu_load_task(cpu, NULL);
		rawpmu_follow_leave(current);
	}
	if (unlikely(is_last_deletion(event))) {
		rawpmu_load_task(cpu, NULL);
		unbind(event, current);
		rawpmu_load_current(cpu);
	}
}

static void start_or_stop_nothing(struct perf_event *event, int flags)
{
}

static void read_nothing(struct perf_event *event)
{
}

static struct pmu pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.event_init = watch_init,
	.add = watch_add,
	.del = watch_del,
	.start = start_or_stop_nothing,
	.stop = start_or_stop_nothing,
	.read = read_nothing,
};

static int add_watch(struct rawpmu_set *set, struct task_struct *task, bool is_first)
{
	struct perf_event_attr attr = {
		.type = pmu.type,
		.size = sizeof(attr),
		.config = (unsigned long)set,
		.inherit = set->inherited,
		.pinned = 1,
	};
	int err = perf_prepare_sw_context(task);
	struct watch *watch;

	if (err)
		return err;
	watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);
	if (!watch)
		return -ENOMEM;
	watch->set = set;
	watch->is_first = is_first;
	watch->event = perf_event_create_kernel_counter(&attr, -1, task, never_overflows, NULL);
	err = PTR_ERR_OR_ZERO(watch->event);
	if (err)
		kfree(watch);
	else
		list_add(&watch->link, &watches);
	return err;
}

static void remove_watch(struct watch *watch)
{
	perf_event_release_kernel(watch->event);
	list_del(&watch->link);
	kfree(watch);
}

static int attach(struct rawpmu_set *set, struct task_struct *task)
{
	return add_watch(set, task, true);
}

static void detach(struct rawpmu_set *set)
{
	struct watch *watch, *next;

	list_for_each_entry_safe(watch, next, &watches, link) {
		if (watch->set == set)
			remove_watch(watch);
	}
}

/* Its task has dropped it, and so has every descendant. */
static bool is_spent(const struct watch *watch)
{
	return READ_ONCE(watch->event->state) == PERF_EVENT_STATE_EXIT &&
	       list_empty(&watch->event->child_list);
}

static void replace_watch(const struct watch *first)
{
	struct rawpmu_binding *binding;
	int err;

	rcu_read_lock();
	binding = binding_for(first->event, current);
	rcu_read_unlock();
	if (!binding)
		return;
	err = add_watch(first->set, current, false);
	if (!err)
		return;
	/* It is off the counters unless another set's watch has loaded it. */
	local_irq_disable();
	rawpmu_load_task(rawpmu_this_cpu(), NULL);
	unbind(first->event, current);
	rawpmu_load_current(rawpmu_this_cpu());
	local_irq_enable();
	if (err != -ESRCH)
		rawpmu_set_mark(first->set, 0, RPMU_MISSED_NEW_TASK);
}

/* perf drops the events of a task that gains privilege, but our sets go on following it. */
static void after_exec(bool guarded)
{
	struct watch *watch, *next;

	rawpmu_follow_exec(guarded);
	if (this_cpu_read(nr_added))
		return;
	mutex_lock(&rawpmu_lock);
	list_for_each_entry_safe(watch, next, &watches, link) {
		if (watch->is_first)
			replace_watch(watch);
		else if (is_spent(watch))
			remove_watch(watch);
	}
	mutex_unlock(&rawpmu_lock);
}

static int register_pmu(void)
{
	unsigned int id;

	for_each_possible_cpu(id)
		rawpmu_cpu(id)->task = RAWPMU_TASK_UNSEEN;
	return perf_pmu_register(&pmu, KBUILD_MODNAME, -1);
}

static void unregister_pmu(void)
{
	rawpmu_execs_exit();
	perf_pmu_unregister(&pmu);
}

const struct rawpmu_follow_ops rawpmu_follow = {
	.feature = RPMU_FEATURE_FOLLOWS_BY_PERF,
	.init = register_pmu,
	.exit = unregister_pmu,
	.start = rawpmu_execs_start,
	.attach = attach,
	.detach = detach,
	.follows_current = rawpmu_current_is_bound,
	.after_exec = after_exec,
};
