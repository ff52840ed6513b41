/* SPDX-License-Identifier: GPL-2.0-only */
/* What the code that grants access shares with the code that undoes what others do to it. */
#ifndef RAWPMU_ARM_ACCESS_H
#define RAWPMU_ARM_ACCESS_H

#include <linux/types.h>

/* Notes the bits of PMUSERENR that perf wants for the current task. Interrupts are off. */
void rawpmu_arm_note_perf_access(u32 bits);

/* Writes PMUSERENR again, if it is ours. Interrupts are off. */
void rawpmu_arm_reopen(void);

/* As struct rawpmu_perf_ops has it. */
void rawpmu_arm_watch(bool watch);

#endif
