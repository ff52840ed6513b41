// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs that the module can drive. A new one is a row here. */
#include <linux/cache.h>

#include "perf.h"
#include "pmu_table.h"
#include "user_access.h"

const struct rawpmu_user_access_ops *rawpmu_user_access __read_mostly;
const struct rawpmu_perf_ops *rawpmu_perf __read_mostly;

static void find_nothing(struct rpmu_core_type *core)
{
}

/* With no counters found, every request is refused before it needs another operation. */
static const struct rawpmu_pmu no_pmu = { .kind = RPMU_PMU_NONE, .probe = find_nothing };
static const struct rawpmu_user_access_ops no_user_access;
static const struct rawpmu_perf_ops no_perf;

static const struct pmu_row {
	const struct rawpmu_pmu *pmu;
	const struct rawpmu_user_access_ops *user_access;
	const struct rawpmu_perf_ops *perf;
} pmu_table[] = {
#ifdef CONFIG_X86_64
	{ &rawpmu_intel_pmu, &rawpmu_x86_user_access, &rawpmu_intel_perf },
	{ &rawpmu_amd_pmu, &rawpmu_x86_user_access, &rawpmu_amd_perf },
#endif
#if defined(CONFIG_ARM) || defined(CONFIG_ARM64)
	{ &rawpmu_arm_pmu, &rawpmu_arm_user_access,
	  IS_ENABLED(CONFIG_ARM_PMU) ? &rawpmu_arm_perf : &no_perf },
#endif
	{ &no_pmu, &no_user_access, &no_perf },
};

void rawpmu_choose_pmu(void)
{
	const struct pmu_row *row = pmu_table;

	while (row->pmu->matches && !row->pmu->matches())
		row++;
	rawpmu_pmu = row->pmu;
	rawpmu_user_access = row->user_access;
	rawpmu_perf = row->perf;
}
