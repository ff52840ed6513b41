/* SPDX-License-Identifier: MIT */
#ifndef RP_EVENTS_ARM_NAMES_H
#define RP_EVENTS_ARM_NAMES_H

#include "events/encoding.h"

struct rp_builtins {
	const struct rp_builtin *events;
	unsigned int count;
};

extern const struct rp_builtins rp_arm_common_events;

/* What a core has beyond the common events, which may be nothing. */
struct rp_builtins rp_arm_own_events(uint32_t cpuid);

#endif
