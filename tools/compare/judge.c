// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "judge.h"
#include "util/macros.h"

/*
 * Samples taken together do not show how a machine drifts from one day to the next. These let
 * through a count that is 10% off: in one file if both have several samples, and else in both.
 */
#define DRIFT 0.12
#define DRIFT_OF_ONE_SAMPLE 0.25

/* What a single run can gain by chance alone. */
#define TIME_SLICE_NS 1e7
#define STRAY_FAULTS 16

#define FEWEST_SAMPLES 3

enum nature {
	TIMING, /* depends on caches, clock rates and neighbours */
	WORK, /* depends only on the code and its input */
	FAULTS, /* likewise, and a little on the address space's layout */
	LOAD, /* tells how busy the machine was */
};

static enum nature nature_of(const char *event)
{
	static const struct {
		const char *name;
		enum nature nature;
	} natures[] = {
		{ "instructions", WORK },     { "inst_retired", WORK },
		{ "ex_ret_instr", WORK },     { "retired_instructions", WORK },
		{ "branches", WORK },	      { "branch-instructions", WORK },
		{ "br_inst_retired", WORK },  { "br_retired", WORK },
		{ "pc_write_retired", WORK }, { "ex_ret_brn", WORK },
		{ "ld_retired", WORK },	      { "st_retired", WORK },
		{ "page-faults", FAULTS },    { "faults", FAULTS },
		{ "minor-faults", FAULTS },   { "major-faults", LOAD },
		{ "context-switches", LOAD }, { "cs", LOAD },
		{ "cpu-migrations", LOAD },   { "migrations", LOAD },
	};
	const char *name = strchr(event, '/') ? strchr(event, '/') + 1 : event;
	size_t length = strcspn(name, ".:,/");

	for (size_t i = 0; i < ARRAY_SIZE(natures); i++)
		if (length == strlen(natures[i].name) &&
		    !strncasecmp(name, natures[i].name, length))
			return natures[i].nature;
	return TIMING;
}

static double variance(const struct measurement *measurement)
{
	return measurement->samples > 1 ? measurement->squares / (measurement->samples - 1) : 0;
}

/* The 99.5th percentile of Student's t, by the Cornish-Fisher expansion. */
static double student_t(double degrees)
{
	return 2.576 + 4.917 / degrees + 8.835 / pow(degrees, 2) + 12.144 / pow(degrees, 3);
}

/* Half the width of Welch's 99% confidence interval for the difference. */
static double measured_noise(const struct measurement *old, const struct measurement *new)
{
	double a = variance(old) / old->samples, b = variance(new) / new->samples;
	double parts = a * a / fmax(old->samples - 1, 1) + b * b / fmax(new->samples - 1, 1);

	return parts > 0 ? student_t((a + b) * (a + b) / parts) * sqrt(a + b) : 0;
}

static double assumed_noise(const struct measurement *old, const struct measurement *new,
			    enum nature nature, const struct limits *limits)
{
	bool few = fmin(old->samples, new->samples) < FEWEST_SAMPLES;
	double drift = few ? DRIFT_OF_ONE_SAMPLE : DRIFT, chance;

	if (nature == WORK)
		return 0;
	if (nature == FAULTS)
		return few ? STRAY_FAULTS / old->operations : 0;
	if (!isnan(limits->drift))
		return limits->drift * old->value;
	/* A small count of chance events varies by its square root. */
	chance = few && old->is_clock ? TIME_SLICE_NS :
					3 * sqrt((old->value + new->value) * old->operations);
	return fmax(drift * old->value, chance / old->operations);
}

static bool is_comparable(struct judgement *judgement)
{
	const struct measurement *old = judgement->old, *new = judgement->new;
	char *remark = judgement->remark;
	size_t size = sizeof(judgement->remark);

	if (!old || !new)
		snprintf(remark, size, "only in %s", old ? "OLD" : "NEW");
	else if (old->doubt || new->doubt)
		snprintf(remark, size, "%s in %s", old->doubt ?: new->doubt,
			 old->doubt == new->doubt ? "both" :
			 old->doubt		  ? "OLD" :
						    "NEW");
	else if (strcasecmp(old->core, new->core) != 0)
		snprintf(remark, size, "another core: %.100s, then %.100s", old->core, new->core);
	else if (*old->mode && *new->mode && strcasecmp(old->mode, new->mode) != 0)
		snprintf(remark, size, "another mode: %.20s, then %.20s; name one with :u or :uk",
			 old->mode, new->mode);
	return old && new && !*remark;
}

static double fraction(double part, double whole)
{
	return part == 0 ? 0 : part / whole;
}

struct judgement judge(const struct measurement *old, const struct measurement *new,
		       const struct limits *limits)
{
	struct judgement judgement = { old, new, NAN, NAN, old ? CANNOT_TELL : NOT_JUDGED };
	enum nature nature = nature_of((old ?: new)->event);
	double difference, noise;
	bool estimated, over;

	if (!is_comparable(&judgement))
		return judgement;
	estimated = old->scaled || new->scaled;
	difference = new->value - old->value;
	noise = fmax(measured_noise(old, new),
		     assumed_noise(old, new, estimated ? TIMING : nature, limits));
	judgement.change = fraction(difference, old->value);
	judgement.noise = fraction(noise, old->value);
	/* With room for rounding, so that exactly the limit is not above it. */
	over = fabs(judgement.change) > limits->fail_above * (1 + 1e-9);
	if (nature == LOAD && !limits->chosen) {
		judgement.verdict = NOT_JUDGED;
	} else if (over && fabs(difference) > noise) {
		judgement.verdict = difference > 0 ? REGRESSED : IMPROVED;
	} else if (over && difference > 0 && estimated && nature == WORK) {
		strcpy(judgement.remark, "scaled; count fewer events, so that it is exact");
	} else {
		judgement.verdict = SAME;
	}
	return judgement;
}
