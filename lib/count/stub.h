/* SPDX-License-Identifier: MIT */
/* What an Arm handle calls to sample its register. x86 needs no stub, and gets 0. */
#ifndef RP_COUNT_STUB_H
#define RP_COUNT_STUB_H

#include <stdbool.h>
#include <stdint.h>

/* For a counter that the module keeps in @slot. Before PMUv3, counters have to be selected. */
uintptr_t rp_direct_stub(unsigned int slot, bool must_select);

/* For whichever counter perf's page names; only arm64 has one. */
uintptr_t rp_perf_stub(void);

#endif
