/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What x86 and Arm do differently above the registers. x86 grants access to an address space, and
 * its perf honours a reservation. Arm grants access on a CPU, and its perf has to be crowded out.
 */
#ifndef RAWPMU_ARCH_H
#define RAWPMU_ARCH_H

#include "cpu.h"

struct mm_struct;

/* access.c. Under rawpmu_lock, unless they take a CPU or run in a probe. */
int rawpmu_arch_check_access(enum rpmu_access access, const char **why);
int rawpmu_arch_open_to_all(const char **why);
void rawpmu_arch_close_to_all(void);
void rawpmu_arch_grant(struct mm_struct *mm);
void rawpmu_arch_revoke(struct mm_struct *mm);
void rawpmu_arch_prepare_shared_counters(void);
void rawpmu_arch_forked(struct task_struct *child);
bool rawpmu_arch_caller_may_read(void);
void rawpmu_arch_exit(void);

#ifdef CONFIG_X86_64
static inline void rawpmu_arch_note_access(struct rawpmu_cpu *cpu, bool perf_active)
{
}

static inline void rawpmu_arch_apply_access(struct rawpmu_cpu *cpu)
{
}

static inline bool rawpmu_arch_readers_can_write(const struct rawpmu_cpu *cpu)
{
	return false;
}

static inline u32 rawpmu_arch_user_access(void)
{
	return 0;
}
#else
void rawpmu_arch_note_access(struct rawpmu_cpu *cpu, bool perf_active);
void rawpmu_arch_apply_access(struct rawpmu_cpu *cpu);
bool rawpmu_arch_readers_can_write(const struct rawpmu_cpu *cpu);
u32 rawpmu_arch_user_access(void);
#endif

/* perf.c. Under the hotplug lock... */
void rawpmu_arch_find_perf(unsigned int cpu);
bool rawpmu_arch_lock_perf_out(void);
void rawpmu_arch_let_perf_in(void);
void rawpmu_arch_lock_perf_out_of(unsigned int cpu);
/* ...and not under it. */
void rawpmu_arch_watch_perf(bool watch);

#endif
