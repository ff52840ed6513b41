// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reopens the registers after the two things that close them and have no callback: a write of 0 to
 * kernel.perf_user_access, and KVM. That takes return probes, and nothing else depends on it.
 */
#include <linux/kprobes.h>

#include "arm/access.h"

static const char *const closers[] = { "armv8pmu_disable_user_access_ipi", "kvm_arch_vcpu_put" };

static struct kretprobe probes[ARRAY_SIZE(closers)];
static struct kretprobe *registered[ARRAY_SIZE(closers)];
static unsigned int nr_registered;
static bool watching;

static int reopen(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	rawpmu_arm_reopen();
	return 0;
}

/* A kernel that lacks one of the functions has no need of its probe. */
static void attach_probes(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(closers); i++) {
		probes[i] = (struct kretprobe){ .kp.symbol_name = closers[i], .handler = reopen };
		if (!register_kretprobe(&probes[i]))
			registered[nr_registered++] = &probes[i];
	}
}

void rawpmu_arm_watch(bool watch)
{
	if (!IS_ENABLED(CONFIG_KRETPROBES) || watch == watching)
		return;
	watching = watch;
	if (watch) {
		attach_probes();
	} else if (nr_registered) {
		unregister_kretprobes(registered, nr_registered);
		nr_registered = 0;
	}
}
