/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMU's part of an emulated x86 CPU. Any reset clears it, even that of CPU hotplug. */
#ifndef I386_PMU_H
#define I386_PMU_H

/* Counters are numbered as in Intel's global control. */
#define PMU_FIXED 32
#define PMU_COUNTERS 40
#define PMU_EXTRAS 4

/* The pairs are for kernel and user mode. */
struct x86_pmu {
	int64_t retired[2]; /* translated code adds to it */
	int64_t counted[2]; /* the part of it that is already in count[] */
	int64_t deadline[2]; /* no counter overflows before it */
	uint64_t count[PMU_COUNTERS];
	uint64_t select[PMU_FIXED];
	uint64_t extra[PMU_EXTRAS];
	uint64_t fixed_control, control, status;
};

enum pmu_access {
	PMU_OTHER_MSR,
	PMU_DONE,
	PMU_FAULT
};

void x86_pmu_reset(CPUArchState *env);
void x86_pmu_cpuid(CPUArchState *env, uint32_t leaf, uint32_t subleaf);
bool x86_pmu_rdpmc(CPUArchState *env, uint32_t index, uint64_t *value);
enum pmu_access x86_pmu_rdmsr(CPUArchState *env, uint32_t msr, uint64_t *value);
enum pmu_access x86_pmu_wrmsr(CPUArchState *env, uint32_t msr, uint64_t value);

#endif
