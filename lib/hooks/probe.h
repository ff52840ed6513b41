/* SPDX-License-Identifier: MIT */
/* The empty functions on which the hooks' cost is measured. */
#ifndef RP_HOOKS_PROBE_H
#define RP_HOOKS_PROBE_H

void rp_probe_functions(int unused);

#endif
