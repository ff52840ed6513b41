/* SPDX-License-Identifier: GPL-2.0-only */
/* The register that opens Arm's counters to user mode. */
#ifndef RAWPMU_PMU_ARM_H
#define RAWPMU_PMU_ARM_H

#include <linux/bitops.h>
#include <linux/types.h>

#define USER_ENABLE BIT(0) /* reads and writes; all that there is before PMUv3 */
#define USER_SOFTWARE_INCREMENT BIT(1)
#define USER_READ_CYCLES BIT(2)
#define USER_READ_EVENTS BIT(3)

u32 rawpmu_arm_read_user_access(void);
void rawpmu_arm_write_user_access(u32 bits);

/* PMSELR. */
u32 rawpmu_arm_read_selection(void);
void rawpmu_arm_write_selection(u32 selection);

#endif
