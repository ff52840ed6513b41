// SPDX-License-Identifier: GPL-2.0-only
/* A plugin that has the static library inside. */
#include <rawpmu.h>

int count_once(void)
{
	struct rawpmu_set *set;
	int err = rawpmu_open(&set, "cycles", NULL);

	rawpmu_close(set);
	return err;
}
