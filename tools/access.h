/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_ACCESS_H
#define TOOLS_ACCESS_H

#include <stdint.h>

/* Of an enum rawpmu_access. */
const char *access_name(uint32_t access);

#endif
