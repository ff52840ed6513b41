/* SPDX-License-Identifier: MIT */
/* Gathers runs. A merge sorts all samples again, so only parts of equal size are merged. */
#ifndef TOOLS_STAT_RUNS_H
#define TOOLS_STAT_RUNS_H

#include <rawpmu/report.h>

struct runs {
	uint32_t count;
	unsigned int nr_parts;
	struct rawpmu_results *parts[32]; /* one for each bit of @count, the oldest first */
};

/* Takes @run over, and leaves NULL in its place. Both give 0 or the library's error. */
int add_run(struct runs *runs, struct rawpmu_results **run);

/* Empties @runs into @total, which is NULL if there were none. */
int take_total(struct runs *runs, struct rawpmu_results **total);

#endif
