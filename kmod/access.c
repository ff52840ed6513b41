// SPDX-License-Identifier: GPL-2.0-only
/* Changes the access policy. A set's own access does not depend on it. */
#include <linux/cpu.h>

#include "access.h"
#include "arch.h"
#include "claim.h"

static int change_access(enum rpmu_access access, const char **why)
{
	bool was_open = rawpmu_machine.access != RPMU_ACCESS_DEVICE;
	bool open = access != RPMU_ACCESS_DEVICE;
	int err;

	if (open) {
		err = rawpmu_need_pmu(why) ?: rawpmu_arch_check_access(access, why);
		if (!err && !was_open)
			err = rawpmu_arch_open_to_all(why);
		if (err)
			return err;
		rawpmu_watch_perf_as_needed(access, rawpmu_machine.holder);
	}

	cpus_read_lock();
	WRITE_ONCE(rawpmu_machine.access, access);
	rawpmu_settle_cpus();
	cpus_read_unlock();

	rawpmu_watch_perf_as_needed(access, rawpmu_machine.holder);
	if (was_open && !open)
		rawpmu_arch_close_to_all();
	return 0;
}

int rawpmu_set_access(enum rpmu_access access, const char **why)
{
	int err;

	mutex_lock(&rawpmu_lock);
	err = change_access(access, why);
	mutex_unlock(&rawpmu_lock);
	return err;
}
