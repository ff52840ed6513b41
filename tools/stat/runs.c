// SPDX-License-Identifier: MIT
#include "runs.h"

static int merge_last(struct runs *runs)
{
	struct rawpmu_results *last = runs->parts[--runs->nr_parts];
	int err = rawpmu_results_merge(runs->parts[runs->nr_parts - 1], last);

	rawpmu_results_free(last);
	return err;
}

int add_run(struct runs *runs, struct rawpmu_results **run)
{
	int err = 0;

	runs->parts[runs->nr_parts++] = *run;
	*run = NULL;
	for (uint32_t carries = runs->count++; carries & 1; carries >>= 1)
		err = merge_last(runs) ?: err;
	return err;
}

int take_total(struct runs *runs, struct rawpmu_results **total)
{
	int err = 0;

	while (runs->nr_parts > 1)
		err = merge_last(runs) ?: err;
	*total = runs->parts[0];
	*runs = (struct runs){ 0 };
	return err;
}
