// SPDX-License-Identifier: GPL-2.0-only
/* Calls the legacy program's pmu_start() once its main() has returned. */
#include <rawpmu/armpmu.h>

#include "legacy-caller.h"
#include "spin.h"

const unsigned int perf_event[6] = { SW_INCR, CPU_CYCLES, SW_INCR, SW_INCR, SW_INCR, CPU_CYCLES };

static void __attribute__((destructor)) call_pmu_start(void)
{
	uint32_t access;

	MRC_PMU(access, PMUSERENR);
	if (!access)
		return;
	pmu_start();
	/* It zeroes the counters while they still have the events that main() chose. */
	reset_pmn();
	for (int i = 0; i < 100; i++)
		pmu_software_increment(0);
	spin(100000);
	printf("Increments: %u\nLater cycles: %u\n", read_pmn(0), read_pmn(1));
}
