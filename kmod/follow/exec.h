/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a way of following tasks of each exec, where no tracepoint does. */
#ifndef RAWPMU_FOLLOW_EXEC_H
#define RAWPMU_FOLLOW_EXEC_H

/* Under rawpmu_lock, any number of times. It goes on until the module is unloaded. */
int rawpmu_execs_start(void);
void rawpmu_execs_exit(void);

#endif
