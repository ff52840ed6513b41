// SPDX-License-Identifier: GPL-2.0-only
/* A user's program, in both C and C++. By default it counts what needs neither a PMU nor perf. */
#include <rawpmu.h>
#include <stdio.h>

static volatile char fresh[1 << 20];

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "page-faults";
	struct rawpmu_set *set;
	uint64_t count;

	if (rawpmu_open(&set, event, NULL) || rawpmu_start(set)) {
		puts(rawpmu_last_error());
		return 1;
	}
	fresh[sizeof(fresh) / 2] = 1;
	count = rawpmu_read(rawpmu_counter(set, 0));
	printf("%d %s by the %s back end\n", (int)count, event, rawpmu_backend(set));
	rawpmu_close(set);
	return !count;
}
