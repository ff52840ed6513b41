/* SPDX-License-Identifier: MIT */
/* The hooks, and the empty calls on which their cost is measured. */
#ifndef RP_HOOKS_PROBE_H
#define RP_HOOKS_PROBE_H

#include <rawpmu/api.h>

RAWPMU_API void __cyg_profile_func_enter(void *function, void *call_site);
RAWPMU_API void __cyg_profile_func_exit(void *function, void *call_site);

void rp_probe_functions(int unused);

#endif
