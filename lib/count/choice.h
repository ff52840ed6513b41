/* SPDX-License-Identifier: MIT */
#ifndef RP_COUNT_CHOICE_H
#define RP_COUNT_CHOICE_H

#include "count/set.h"

/* Opens a set's parts. A member that none of them takes is left with its reason. */
int rp_choose_backends(struct rawpmu_set *set);

#endif
