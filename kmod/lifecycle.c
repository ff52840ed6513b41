// SPDX-License-Identifier: GPL-2.0-only
/* Carries each CPU's registers over hotplug, power-down idle states and system suspend. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/irq_work.h>

#include "claim.h"
#include "compat.h"
#include "free_running.h"
#include "lifecycle.h"
#include "load.h"
#include "perf.h"

static enum cpuhp_state hotplug_state;
static DEFINE_PER_CPU(struct irq_work, late_repair);

/* Leaves no set loaded. */
static void set_power(struct rawpmu_cpu *cpu, enum rawpmu_power power)
{
	if (power == cpu->power)
		return;
	rawpmu_unload_all(cpu);
	if (power == RAWPMU_POWER_ON)
		rawpmu_free_running_restore(cpu);
	else
		rawpmu_free_running_save(cpu);
	if (power == RAWPMU_POWER_OFFLINE)
		rawpmu_free_running_freeze(cpu);
	cpu->power = power;
}

/* What was saved for hotplug must stay saved. */
static void go_to_sleep(struct rawpmu_cpu *cpu)
{
	if (cpu->core && cpu->power == RAWPMU_POWER_ON)
		set_power(cpu, RAWPMU_POWER_ASLEEP);
}

/* The timer stayed armed, which is as well: timekeeping may not be back yet. */
static void wake_up_cpu(struct rawpmu_cpu *cpu)
{
	if (cpu->power != RAWPMU_POWER_ASLEEP)
		return;
	set_power(cpu, RAWPMU_POWER_ON);
	rawpmu_load_all(cpu);
}

static int cpu_comes_online(unsigned int id)
{
	struct rawpmu_cpu *cpu = rawpmu_cpu(id);
	int err = 0;

	local_irq_disable();
	if (!cpu->core)
		err = rawpmu_cpu_discover(cpu);
	local_irq_enable();
	if (!err)
		err = rawpmu_perf_detect(id);
	if (err)
		return err;

	local_irq_disable();
	rawpmu_claim_this_cpu();
	set_power(cpu, RAWPMU_POWER_ON);
	rawpmu_sync_this_cpu();
	local_irq_enable();
	return 0;
}

/* Threads may still run here afterwards, so their sets and their access must go on working. */
static int cpu_goes_offline(unsigned int id)
{
	struct rawpmu_cpu *cpu = rawpmu_cpu(id);

	local_irq_disable();
	set_power(cpu, RAWPMU_POWER_OFFLINE);
	local_irq_enable();

	hrtimer_cancel(&cpu->timer);
	cpu->timer_period = 0;
	return 0;
}

static void repair(struct irq_work *work)
{
	unsigned long flags;

	local_irq_save(flags);
	rawpmu_free_running_repair(rawpmu_this_cpu());
	local_irq_restore(flags);
}

void rawpmu_repair_soon(void)
{
	if (rawpmu_registers_taken(rawpmu_this_cpu()))
		irq_work_queue(this_cpu_ptr(&late_repair));
}

static int before_perf(struct notifier_block *block, unsigned long action, void *data)
{
	struct rawpmu_cpu *cpu = rawpmu_this_cpu();

	if (action == CPU_PM_ENTER)
		go_to_sleep(cpu);
	/* If another notifier refused, after_perf() hears nothing and perf has the last word. */
	if (action == CPU_PM_ENTER_FAILED && cpu->power != RAWPMU_POWER_OFFLINE) {
		wake_up_cpu(cpu);
		rawpmu_repair_soon();
	}
	return NOTIFY_OK;
}

static int after_perf(struct notifier_block *block, unsigned long action, void *data)
{
	struct rawpmu_cpu *cpu = rawpmu_this_cpu();

	if (action != CPU_PM_EXIT)
		return NOTIFY_OK;
	if (cpu->power == RAWPMU_POWER_OFFLINE)
		rawpmu_free_running_repair(cpu);
	else
		wake_up_cpu(cpu);
	return NOTIFY_OK;
}

/* Arm's perf driver, at priority 0, stops the PMU on the way down and resets it on the way up. */
static struct notifier_block going_down = { .notifier_call = before_perf, .priority = 1 };
static struct notifier_block coming_up = { .notifier_call = after_perf, .priority = -1 };

/* The other CPUs go offline for a suspend. Where there are notifiers, they hear of it instead. */
static int boot_cpu_suspend(SYSCORE_ARGS)
{
	go_to_sleep(rawpmu_this_cpu());
	return 0;
}

static void boot_cpu_resume(SYSCORE_ARGS)
{
	wake_up_cpu(rawpmu_this_cpu());
}

DEFINE_SYSCORE(boot_cpu, .suspend = boot_cpu_suspend, .resume = boot_cpu_resume);

static void discover(void *err)
{
	*(int *)err = rawpmu_cpu_discover(rawpmu_this_cpu());
}

/* By IPI, since a CPU's hotplug thread would wait for any real-time task there. */
static int discover_online_cpus(void)
{
	unsigned int id;
	int err = 0;

	for_each_online_cpu(id) {
		smp_call_function_single(id, discover, &err, true);
		if (!err)
			err = rawpmu_perf_detect(id);
		if (err)
			return err;
	}
	return 0;
}

static void free_cpus(void)
{
	if (rawpmu_perf->exit)
		rawpmu_perf->exit();
	free_percpu(rawpmu_cpus);
}

int rawpmu_lifecycle_init(void)
{
	unsigned int id;
	int ret;

	rawpmu_cpus = alloc_percpu(struct rawpmu_cpu);
	if (!rawpmu_cpus)
		return -ENOMEM;
	for_each_possible_cpu(id) {
		rawpmu_load_init(rawpmu_cpu(id));
		init_irq_work(per_cpu_ptr(&late_repair, id), repair);
	}

	cpus_read_lock();
	ret = discover_online_cpus();
	if (!ret)
		ret = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "rawpmu:online",
							   cpu_comes_online, cpu_goes_offline);
	cpus_read_unlock();
	if (ret < 0) {
		free_cpus();
		return ret;
	}
	hotplug_state = ret;

	cpu_pm_register_notifier(&coming_up);
	cpu_pm_register_notifier(&going_down);
	if (!IS_ENABLED(CONFIG_CPU_PM))
		register_syscore(&boot_cpu);
	return 0;
}

void rawpmu_lifecycle_exit(void)
{
	unsigned int id;

	if (!IS_ENABLED(CONFIG_CPU_PM))
		unregister_syscore(&boot_cpu);
	cpu_pm_unregister_notifier(&going_down);
	cpu_pm_unregister_notifier(&coming_up);
	/* Unregistering does not wait for a notifier that an idle CPU is still in. */
	kick_all_cpus_sync();
	cpuhp_remove_state_nocalls(hotplug_state);

	for_each_possible_cpu(id) {
		irq_work_sync(per_cpu_ptr(&late_repair, id));
		hrtimer_cancel(&rawpmu_cpu(id)->timer);
	}
	free_cpus();
}
