/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows each CPU through hotplug, idle states and suspend. */
#ifndef RAWPMU_LIFECYCLE_H
#define RAWPMU_LIFECYCLE_H

int rawpmu_lifecycle_init(void);
void rawpmu_lifecycle_exit(void);

/* With interrupts off: repairs this CPU's access and free-running counters once they are on. */
void rawpmu_repair_soon(void);

#endif
