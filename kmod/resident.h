/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RAWPMU_RESIDENT_H
#define RAWPMU_RESIDENT_H

#include "cpu.h"

struct rawpmu_set;

/* On the CPU itself, with interrupts off. */
void rawpmu_task_in(struct rawpmu_cpu *cpu, const struct task_struct *task);
void rawpmu_task_out(struct rawpmu_cpu *cpu);
void rawpmu_sets_in(struct rawpmu_cpu *cpu);
void rawpmu_sets_out(struct rawpmu_cpu *cpu);

void rawpmu_reload_cpu(unsigned int id);
void rawpmu_reload_set(struct rawpmu_set *set);
void rawpmu_residents_init(struct rawpmu_cpu *cpu);

#endif
