// SPDX-License-Identifier: MIT
/*
 * Gives each event its verdict. A rise passes if it is within the user's limit or the event's fixed
 * floor. Above both it is a regression, unless the measured noise may explain it: then we cannot
 * tell. So noise can excuse a build, but never pass it.
 */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "judge.h"
#include "event-kind.h"
#include "noise.h"

/*
 * Samples taken together do not show how a machine drifts from one day to the next. These tolerate a
 * count that is 10% off: in one of the files if both have several samples, and otherwise in both.
 */
#define DRIFT 0.12
#define DRIFT_OF_ONE_SAMPLE 0.25

/* What a single run can gain by chance alone. */
#define TIME_SLICE_NS 1e7
#define STRAY_FAULTS 16

/* x86 counts an instruction for each interrupt, which lifts the mean call by a fraction. */
#define STRAY_COUNT_PER_CALL 0.1

#define FEWEST_SAMPLES 3

/* So that exactly the limit is not above it. */
#define ROUNDING (1 + 1e-9)

/* One statistic's change, and the three things that it is held against. All are per operation. */
struct test {
	double old, rise;
	double limit, floor, noise;
};

static void __attribute__((format(printf, 2, 3)))
remark(struct judgement *row, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(row->remark, sizeof(row->remark), format, args);
	va_end(args);
}

static bool differ(const char *old, const char *new)
{
	return strcasecmp(old, new) != 0;
}

static bool is_comparable(struct judgement *row)
{
	const struct measurement *old = row->old, *new = row->new;

	if (!new)
		remark(row, "only in OLD");
	else if (!old)
		remark(row, "only in NEW");
	else if (old->unusable && old->unusable == new->unusable)
		remark(row, "%s in both", old->unusable);
	else if (old->unusable)
		remark(row, "%s in OLD", old->unusable);
	else if (new->unusable)
		remark(row, "%s in NEW", new->unusable);
	else if (*old->core && *new->core && differ(old->core, new->core))
		remark(row, "another core: %.100s, then %.100s", old->core, new->core);
	else if (*old->mode && *new->mode && differ(old->mode, new->mode))
		remark(row, "another mode: %.20s, then %.20s; name one with :u or :uk", old->mode,
		       new->mode);
	else if (differ(old->unit, new->unit))
		remark(row, "another unit: '%.20s', then '%.20s'", old->unit, new->unit);
	else if (old->scale != new->scale)
		remark(row, "another scale: %g, then %g; measure OLD again", old->scale,
		       new->scale);
	else if (old->nr_same_name != new->nr_same_name)
		remark(row, "events of this name: %u, then %u; give each its own",
		       old->nr_same_name, new->nr_same_name);
	else
		return true;
	return false;
}

static bool is_estimated(const struct judgement *row)
{
	return row->old->scaled || row->new->scaled;
}

static bool has_few_samples(const struct judgement *row)
{
	return fmin(row->old->value.samples.weight, row->new->value.samples.weight) <
	       FEWEST_SAMPLES;
}

/* The harness's value is the median, which a slow path in a minority of the calls does not move. */
static bool has_separate_mean(const struct judgement *row)
{
	return row->old->from_harness || row->new->from_harness;
}

/* The noise that is assumed, whatever the samples show. */
static double floor_of(const struct judgement *row, enum event_kind kind, const struct test *test,
		       const struct limits *limits)
{
	double operations = row->old->operations;
	bool few = has_few_samples(row);
	double drift = DRIFT * test->old;

	if (few)
		drift = DRIFT_OF_ONE_SAMPLE * test->old;
	if (kind == WORK && !is_estimated(row))
		return 0;
	if (kind == FAULTS && !is_estimated(row)) {
		if (few)
			return STRAY_FAULTS / operations;
		return 0;
	}
	if (!isnan(limits->drift))
		return limits->drift * test->old;
	if (few && !differ(row->old->unit, "ns"))
		return fmax(drift, TIME_SLICE_NS / operations);
	if (*row->old->unit)
		return drift;
	/* A small count of chance events varies by its square root. Joules and MiB do not. */
	return fmax(drift, 3 * sqrt((2 * test->old + test->rise) / operations));
}

static struct test make_test(const struct judgement *row, enum event_kind kind,
			     const struct statistic *old, const struct statistic *new,
			     const struct limits *limits, const struct risk *risk)
{
	struct test test = {
		.old = value_of(old),
		.rise = value_of(new) - value_of(old),
		.limit = limits->fail_above * value_of(old),
		.noise = measured_noise(old, new, risk),
	};

	test.floor = floor_of(row, kind, &test, limits);
	return test;
}

static bool exceeds(double amount, double bound)
{
	return amount > bound * ROUNDING;
}

static enum verdict verdict_of(const struct test *test)
{
	double allowed = fmax(test->limit, test->floor);

	if (exceeds(test->rise, allowed) && exceeds(test->rise, test->noise))
		return REGRESSED;
	if (exceeds(test->rise, allowed))
		return CANNOT_TELL;
	if (exceeds(-test->rise, fmax(allowed, test->noise)))
		return IMPROVED;
	return SAME;
}

static double fraction(double amount, double total)
{
	if (amount == 0)
		return 0;
	return amount / total;
}

/* A baseline of one or two samples that was slow by chance hides a rise and lifts the floor. */
static bool is_too_close_to_call(const struct judgement *row, const struct test *test)
{
	const struct measurement *old = row->old, *new = row->new;
	double error;

	if (old->value.samples.weight >= FEWEST_SAMPLES)
		return false;
	/* The mean's error takes in the outliers that the median's leaves out. */
	error = fmax(standard_error(&old->value, &new->value),
		     standard_error(&old->mean, &new->mean));
	return exceeds(test->rise + error, test->floor);
}

/* The rise is above the limit, and only the floor would let it pass. */
static void judge_hidden_rise(struct judgement *row, enum event_kind kind, const struct test *test)
{
	if (is_estimated(row) && (kind == WORK || kind == FAULTS)) {
		row->verdict = CANNOT_TELL;
		remark(row, "scaled; count fewer events, so that it is exact");
	} else if (is_too_close_to_call(row, test)) {
		row->verdict = CANNOT_TELL;
		remark(row, "this rise is close to the floor; give OLD %d samples or more",
		       FEWEST_SAMPLES);
	} else if (kind == FAULTS) {
		remark(row, "the floor hides this rise; take %d samples or more", FEWEST_SAMPLES);
	} else {
		remark(row, "the floor hides this rise; lower it with --noise");
	}
}

static void judge_value(struct judgement *row, enum event_kind kind, const struct test *test)
{
	row->verdict = verdict_of(test);
	if (row->verdict == CANNOT_TELL)
		remark(row, "noise may explain this rise; take more samples or more runs");
	else if (row->verdict == SAME && exceeds(test->rise, test->limit))
		judge_hidden_rise(row, kind, test);
}

static void judge_mean(struct judgement *row, enum event_kind kind, struct test *test)
{
	enum verdict verdict;

	if (isnan(test->rise)) {
		/* Two files of the first release are compared as they always were. */
		if (!*row->remark && isnan(test->old) != isnan(value_of(&row->new->mean)))
			remark(row, "by the median alone, as %s has no mean",
			       isnan(test->old) ? "OLD" : "NEW");
		return;
	}
	test->floor = fmax(test->floor, STRAY_COUNT_PER_CALL / row->old->operations);
	verdict = verdict_of(test);
	/* One interrupt can double the mean of a time, and many may be the machine's doing. */
	if (kind == TIMING || kind == LOAD) {
		if (verdict != REGRESSED)
			return;
		verdict = CANNOT_TELL;
	}
	if (verdict < CANNOT_TELL || verdict <= row->verdict)
		return;
	row->verdict = verdict;
	remark(row, "the mean rose from %.7g to %.7g%s", test->old, test->old + test->rise,
	       verdict == CANNOT_TELL ? ", which may be noise" : "");
}

static bool is_no_cost(const struct judgement *row)
{
	return row->old->is_metric || row->new->is_metric;
}

static void judge_row(struct judgement *row, const struct limits *limits, const struct risk *risk)
{
	enum event_kind kind = event_kind_of(row->old->event);
	struct test test = make_test(row, kind, &row->old->value, &row->new->value, limits, risk);

	row->change = fraction(test.rise, test.old);
	row->noise = fraction(fmax(test.noise, test.floor), test.old);
	if (is_no_cost(row))
		remark(row, "more of this need not be worse");
	if (is_no_cost(row) || (kind == LOAD && !limits->chosen)) {
		row->verdict = NOT_JUDGED;
		return;
	}
	judge_value(row, kind, &test);
	if (!has_separate_mean(row))
		return;
	test = make_test(row, kind, &row->old->mean, &row->new->mean, limits, risk);
	judge_mean(row, kind, &test);
}

/* Only a statistic that varies can raise a false alarm. */
static unsigned int count_noisy_tests(const struct judgement *row)
{
	unsigned int count = 0;

	if (shows_noise(&row->old->value) || shows_noise(&row->new->value))
		count++;
	if (has_separate_mean(row) &&
	    (shows_noise(&row->old->mean) || shows_noise(&row->new->mean)))
		count++;
	return count;
}

enum verdict judge(struct judgement *rows, size_t count, const struct limits *limits)
{
	enum verdict worst = NOT_JUDGED;
	struct risk risk;
	double tests = 0;

	for (size_t i = 0; i < count; i++)
		if (rows[i].old && rows[i].new)
			tests += count_noisy_tests(&rows[i]);
	risk = risk_for(tests);
	for (struct judgement *row = rows; row < rows + count; row++) {
		row->change = NAN;
		row->noise = NAN;
		row->remark[0] = '\0';
		row->verdict = NOT_JUDGED;
		if (row->old)
			row->verdict = CANNOT_TELL;
		if (is_comparable(row))
			judge_row(row, limits, &risk);
		if (row->verdict > worst)
			worst = row->verdict;
	}
	return worst;
}
