/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RAWPMU_BACKGROUND_H
#define RAWPMU_BACKGROUND_H

#include "cpu.h"

/* All on the CPU itself, with interrupts off. */
u64 rawpmu_background_busy(struct rawpmu_cpu *cpu);
void rawpmu_background_settle(struct rawpmu_cpu *cpu);
void rawpmu_background_scrub(struct rawpmu_cpu *cpu);
void rawpmu_background_repair(struct rawpmu_cpu *cpu);
void rawpmu_background_park(struct rawpmu_cpu *cpu);
void rawpmu_background_freeze(struct rawpmu_cpu *cpu);
void rawpmu_background_unpark(struct rawpmu_cpu *cpu);
void rawpmu_background_inspect(struct rawpmu_cpu *cpu, struct rpmu_cpu_state *state);

#endif
