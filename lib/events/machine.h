/* SPDX-License-Identifier: MIT */
#ifndef RP_EVENTS_MACHINE_H
#define RP_EVENTS_MACHINE_H

#include <stdio.h>

#include "events/resolve.h"

/* Finds the core types in the text of an Arm kernel's /proc/cpuinfo. Returns their number. */
unsigned int rp_arm_cores(FILE *cpuinfo, struct rp_core cores[RP_MAX_CORES]);

/* A test that spares another CPU's model the cost of rp_cores(). */
bool rp_may_be_here(const struct rp_core *core);

/* Fills in the kernel's PMU for a core, if it has one. */
void rp_core_find_pmu(struct rp_core *core);

#endif
