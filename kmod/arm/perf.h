/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RAWPMU_ARM_PERF_H
#define RAWPMU_ARM_PERF_H

#include <linux/types.h>

/* Whether we get to repair the registers each time that the perf driver has run. */
bool rawpmu_arm_sees_perf(void);

#endif
