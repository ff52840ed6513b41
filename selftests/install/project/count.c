// SPDX-License-Identifier: GPL-2.0-only
/* A user's program, in both C and C++. It counts what needs neither a PMU nor perf. */
#include <rawpmu.h>
#include <stdio.h>

static volatile char fresh[1 << 20];

int main(void)
{
	struct rawpmu_set *set;
	uint64_t faults;

	if (rawpmu_open(&set, "page-faults", NULL) || rawpmu_start(set)) {
		puts(rawpmu_last_error());
		return 1;
	}
	fresh[sizeof(fresh) / 2] = 1;
	faults = rawpmu_read(rawpmu_counter(set, 0));
	printf("%d page faults by the %s back end\n", (int)faults, rawpmu_backend(set));
	rawpmu_close(set);
	return !faults;
}
