/* SPDX-License-Identifier: MIT */
/* Pools the results that a file holds for one event, and keeps what they show of its noise. */
#ifndef TOOLS_RESULTS_MEASUREMENT_H
#define TOOLS_RESULTS_MEASUREMENT_H

#include <stdbool.h>

/* An event's row in one result. Numbers are per operation; NaN stands for one that is absent. */
struct run {
	bool from_harness; /* so the value is the median and the spread is robust */
	double samples;
	double value, spread;
	double mean, deviation, q1, q3;
};

/* A weighted mean, and the weighted sum of squared deviations from it. */
struct moments {
	double weight, mean, squares;
};

/* A number that each run gives, such as its median. */
struct statistic {
	struct moments samples; /* over the samples of all runs */
	struct moments runs; /* with each run as one sample, which shows drift */
	double degrees; /* of freedom, in the samples' variance */
	double squared_sizes; /* the sum over the runs, which tells how unequal they are */
	double below, above; /* how far a median could jump: the distances to its quartiles */
};

/* An event of a region, over all the runs of it in a file. The file owns the texts. */
struct measurement {
	const char *region; /* or "" */
	const char *event;
	const char *mode; /* or "" */
	const char *unit; /* or "" */
	double scale; /* of its counts; release 0.1.0 applied none */
	const char *core; /* or "" */
	unsigned int origin; /* its number in the file, where origins are kept apart */
	int cpu; /* or -1 */
	const char *place; /* such as a core or a socket, whose first CPU that is; or NULL */
	unsigned int same_name_index; /* events of the same name that precede it in a result */
	unsigned int nr_same_name; /* all events of that name there, itself included */
	const char *unusable; /* why the value cannot be used, or NULL */
	bool scaled;
	bool is_metric; /* or a rate: it is no cost, so a rise need not be bad */
	bool from_harness; /* any of its runs is */
	double operations;
	struct statistic value;
	struct statistic mean; /* NaN if a run of the harness did not give it */
};

void add_run_to(struct measurement *measurement, const struct run *run);

/* How many to show. Counts and nanoseconds are whole, unless they are divided or in another unit. */
int decimals_of(const struct measurement *measurement);

static inline double value_of(const struct statistic *statistic)
{
	return statistic->samples.mean;
}

#endif
