// SPDX-License-Identifier: GPL-2.0-only
/*
 * Does to the PMU what firmware and other software do, and shows its registers without asking
 * rawpmu.ko. Each parameter acts on every online CPU:
 *
 * registers	read: a line for each CPU
 * selects	read: on x86, the reader's CPU's selects, then Intel's fixed control and extra MSRs
 * svm		write: on AMD, turns SVM on or off, as KVM does
 * zap		write: stops every general counter and changes its event
 * occupy	write: leaves the first counter running, with a count, as firmware may
 * power_down	write: on Arm, loses every register in a deep idle state
 */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/module.h>
#include <linux/smp.h>

#include "compat.h"

struct dump {
	char *at, *end;
};

static void show(struct dump *dump, u64 value)
{
	dump->at += scnprintf(dump->at, dump->end - dump->at, " %llx", value);
}

#ifdef CONFIG_X86_64

#define COUNTERS 4
#define MOST_COUNTERS 8
#define ODD_SELECT 0x10077
#define RUNNING_SELECT 0x410077

static u32 select_msr(int counter)
{
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		return 0x186 + counter;
	return boot_cpu_has(X86_FEATURE_PERFCTR_CORE) ? 0xc0010200 + 2 * counter :
							0xc0010000 + counter;
}

static void show_msr(struct dump *dump, u32 msr)
{
	u32 low, high;

	if (!rdmsr_safe(msr, &low, &high))
		show(dump, (u64)high << 32 | low);
}

static void show_registers(void *dump)
{
	static const u32 others[] = { 0x38d, 0x38f, 0x1a6, 0x1a7, 0x3f6, 0x3f7, 0xc0000301 };
	int i;

	for (i = 0; i < COUNTERS; i++)
		show_msr(dump, select_msr(i));
	for (i = 0; i < ARRAY_SIZE(others); i++)
		show_msr(dump, others[i]);
}

static void show_selects(void *dump)
{
	static const u32 others[] = { 0x38d, 0x1a6, 0x1a7, 0x3f6, 0x3f7 };
	u32 low, high, msr;
	int i;

	for (i = 0; i < MOST_COUNTERS + ARRAY_SIZE(others); i++) {
		msr = i < MOST_COUNTERS ? select_msr(i) : others[i - MOST_COUNTERS];
		show(dump, rdmsr_safe(msr, &low, &high) ? 0 : (u64)high << 32 | low);
	}
}

static void toggle_svm(void *unused)
{
	u32 low, high;

	if (!rdmsr_safe(MSR_EFER, &low, &high))
		wrmsr_safe(MSR_EFER, low ^ EFER_SVME, high);
}

static void zap(void *unused)
{
	int i;

	for (i = 0; i < COUNTERS; i++)
		wrmsr_safe(select_msr(i), ODD_SELECT, 0);
}

static void occupy(void *unused)
{
	wrmsr_safe(select_msr(0), RUNNING_SELECT, 0);
}

static void power_down(void)
{
}

#else

#ifdef CONFIG_ARM64
#define GET(name, cp15) read_sysreg(name##_el0)
#define PUT(name, cp15, value)                   \
	({                                       \
		write_sysreg(value, name##_el0); \
		isb();                           \
	})
#else
#define GET(name, cp15)                                              \
	({                                                           \
		u32 v;                                               \
		asm volatile("mrc p15, 0, %0, c9, " cp15 : "=r"(v)); \
		v;                                                   \
	})
#define PUT(name, cp15, value)                                                   \
	({                                                                       \
		asm volatile("mcr p15, 0, %0, c9, " cp15 : : "r"((u32)(value))); \
		isb();                                                           \
	})
#endif

#define COUNTERS (GET(pmcr, "c12, 0") >> 11 & 0x1f)
#define ODD_EVENT 0x10
#define PMCR_ZERO_ALL 0x6

static void show_registers(void *dump)
{
	u32 selected = GET(pmselr, "c12, 5"), i;

	show(dump, GET(pmcr, "c12, 0"));
	show(dump, GET(pmcntenset, "c12, 1"));
	show(dump, GET(pmuserenr, "c14, 0"));
	for (i = 0; i < COUNTERS; i++) {
		PUT(pmselr, "c12, 5", i);
		show(dump, GET(pmxevtyper, "c13, 1"));
		show(dump, GET(pmxevcntr, "c13, 2"));
	}
	PUT(pmselr, "c12, 5", selected);
}

static void zap(void *unused)
{
	u32 selected = GET(pmselr, "c12, 5"), i;

	PUT(pmcntenclr, "c12, 2", U32_MAX);
	for (i = 0; i < COUNTERS; i++) {
		PUT(pmselr, "c12, 5", i);
		PUT(pmxevtyper, "c13, 1", ODD_EVENT);
	}
	PUT(pmselr, "c12, 5", selected);
}

static void occupy(void *unused)
{
	PUT(pmselr, "c12, 5", 0);
	PUT(pmxevtyper, "c13, 1", ODD_EVENT);
	PUT(pmxevcntr, "c13, 2", 1234);
	PUT(pmcntenset, "c12, 1", 1);
}

/* QEMU has no such state, so this goes through the motions. */
static void power_down(void)
{
#ifdef CONFIG_CPU_PM
	if (cpu_pm_enter())
		return;
	zap(NULL);
	PUT(pmcr, "c12, 0", PMCR_ZERO_ALL);
	PUT(pmuserenr, "c14, 0", 0);
	cpu_pm_exit();
#endif
}

#endif

static int get_registers(char *buffer, const struct kernel_param *param)
{
	struct dump dump = { buffer, buffer + PAGE_SIZE };
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		smp_call_function_single(cpu, show_registers, &dump, true);
		dump.at += scnprintf(dump.at, dump.end - dump.at, "\n");
	}
	cpus_read_unlock();
	return dump.at - buffer;
}

#ifdef CONFIG_X86_64
static int get_selects(char *buffer, const struct kernel_param *param)
{
	struct dump dump = { buffer, buffer + PAGE_SIZE };

	local_irq_disable();
	show_selects(&dump);
	local_irq_enable();
	return dump.at - buffer;
}
#endif

static int act(const char *text, const struct kernel_param *param)
{
	on_each_cpu(param->arg, NULL, true);
	return 0;
}

static int sleep_here(void *unused)
{
	local_irq_disable();
	power_down();
	local_irq_enable();
	return 0;
}

/* Not by IPI: a power-down also resets the interrupt controller. */
static int sleep_everywhere(const char *text, const struct kernel_param *param)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		smp_call_on_cpu(cpu, sleep_here, NULL, false);
	cpus_read_unlock();
	return 0;
}

static const struct kernel_param_ops shown = { .get = get_registers };
static const struct kernel_param_ops done = { .set = act };
static const struct kernel_param_ops slept = { .set = sleep_everywhere };

module_param_cb(registers, &shown, NULL, 0400);
module_param_cb(zap, &done, zap, 0200);
module_param_cb(occupy, &done, occupy, 0200);
module_param_cb(power_down, &slept, NULL, 0200);

#ifdef CONFIG_X86_64
static const struct kernel_param_ops listed = { .get = get_selects };

module_param_cb(selects, &listed, NULL, 0400);
module_param_cb(svm, &done, toggle_svm, 0200);
#endif

MODULE_DESCRIPTION("Meddles with the PMU, to test rawpmu");
MODULE_LICENSE("GPL");
