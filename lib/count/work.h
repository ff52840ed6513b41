/* SPDX-License-Identifier: MIT */
/* Which events count only a program's own work, so that the same code and input give the same count. */
#ifndef RP_COUNT_WORK_H
#define RP_COUNT_WORK_H

#include <rawpmu/plan.h>
#include <stdbool.h>

/* True of retired instructions, branches, loads and stores, and of page faults. */
bool rp_plan_counts_work(const struct rawpmu_plan *plan, size_t event);

#endif
