// SPDX-License-Identifier: MIT
#include <rawpmu/api.h>

const char *rawpmu_mode_name(uint32_t mode)
{
	if (mode == (RAWPMU_USER | RAWPMU_KERNEL))
		return "user+kernel";
	return mode == RAWPMU_KERNEL ? "kernel" : "user";
}
