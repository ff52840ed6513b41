/* SPDX-License-Identifier: MIT */
/* Tells whether a hypervisor stands between us and the counters, and whether it hides them. */
#ifndef RP_UTIL_HYPERVISOR_H
#define RP_UTIL_HYPERVISOR_H

#include <stdbool.h>

/* It allocates nothing, so a hook may call it. */
bool rp_is_virtual_machine(void);

/* Whether the CPU is known to have no PMU, as far as an unprivileged program can tell. */
bool rp_lacks_pmu(bool has_perf_driver);

#endif
