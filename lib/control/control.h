/* SPDX-License-Identifier: MIT */
/* The module's machine-wide state, in its own terms. */
#ifndef RP_CONTROL_CONTROL_H
#define RP_CONTROL_CONTROL_H

#include <rawpmu/control.h>
#include <stdbool.h>

#include "uapi/rawpmu.h"

struct rp_machine {
	struct rpmu_info info;
	uint32_t holder, nr_sets, nr_cpus;
	bool watchdog_paused;
};

int rp_get_machine(struct rp_machine *machine);

/* Fails with -EBUSY if the module is loaded and holds the PMU. */
int rp_need_module_idle(void);

/* Describes @event as the core type in position @type counts it. */
struct rawpmu_programmed rp_describe_programmed(const struct rpmu_event *event, unsigned int type);

/* As rawpmu_program(), for events that have their counters. */
int rp_program(const struct rpmu_event *events, size_t count, const char *cpus, uint32_t flags);

bool rp_watchdog_holds_pmu(void);

/* The module sees only perf, where it is the NMI watchdog that holds the PMU. Returns @err. */
int rp_blame_watchdog(int err, const char *cure);

#endif
