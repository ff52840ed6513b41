// SPDX-License-Identifier: GPL-2.0-only
/* Built-in metrics and users' formulas. */
#include <math.h>

#include "mock-set.h"
#include "need.h"

static const struct rawpmu_set set = { {
	COUNT("cycles", 3000),
	COUNT("instructions", 1000),
	COUNT("branches", 200),
	COUNT("branch-misses", 50),
	COUNT("cpu/event=0x3c,umask=1/", 7),
	COUNT("duration_time", 500000000),
	{ .name = "cache-misses", .unit = "", .quality = RAWPMU_NOT_COUNTED, .reason = "no" },
} };

static int take(const char *metrics, struct rawpmu_results **results)
{
	const struct rawpmu_results_options options = { sizeof(options), .metrics = metrics };

	return rawpmu_results_take(results, &set, &options);
}

/* The last metric's value; -1 if the list is refused. */
static double value_of(const char *metrics)
{
	struct rawpmu_results *results;
	double value = -1;

	if (take(metrics, &results))
		return -1;
	for (size_t i = 0; rawpmu_results_at(results, i); i++)
		value = rawpmu_results_at(results, i)->value;
	rawpmu_results_free(results);
	return value;
}

TEST(values)
{
	static const struct {
		const char *metrics;
		double value;
	} cases[] = {
		{ "cycles-per-instruction", 3 },
		{ " Branch-Miss-Ratio \r\n", 0.25 },
		{ "ipc,,cpi,", 3 },
		{ "x=1+2*3", 7 },
		{ "x = (1 + 2) * 3", 9 },
		{ "x=8/2/2-1-1", 0 },
		{ "x=- -2 * -3 + 10", 4 },
		{ "x=1e3 + .5 + 7 % 4", 1003.5 },
		{ "x=CYCLES-instructions", 2000 },
		{ "x=branches-branch-misses", 150 },
		{ "x=branch\\-misses/branches", 0.25 },
		{ "x=cycles-1", 2999 },
		{ "x=min(cycles, 5) + max (1, 2), y=x*2", 14 },
		{ "my-own=cpi*2,y=my-own-1", 5 },
		{ "x='cpu/event=0x3c,umask=1/' + cpu@event\\=0x3c\\,umask\\=1@", 14 },
		{ "x=1 if cycles > instructions else 2", 1 },
		{ "x=1 if cycles <= instructions else 2 if 3 >= 3 else 4", 2 },
		{ "x=cycles if 1 else nonsense", 3000 },
		{ "x=1 if cycles else cache-misses", 1 },
		{ "x=has_event(nonsense) + 2 * has_event(cycles)", 2 },
		{ "x=instructions / duration_time", 2000 },
		{ "x=#num_cpus_online > 0", 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(value_of(cases[i].metrics) == cases[i].value)
		TH_LOG("%s gave %g: %s", cases[i].metrics, value_of(cases[i].metrics),
		       rawpmu_last_error());
	}
}

TEST(what_cannot_be_computed_is_not_counted)
{
	static const char *const cases[][2] = {
		{ "x=1/0", "divides by zero" },
		{ "x=cycles/(branches-200)", "divides by zero" },
		{ "x=1/(1/0)", "divides by zero" },
		{ "x=cycles / (0 * d_ratio(cycles, 1))", "divides by zero" },
		{ "x=cycles/cache-misses", "cache-misses was not" },
		{ "x=0*cache-misses", "cache-misses was not" },
		{ "x=max(1, cache-misses)", "cache-misses was not" },
		{ "x=1 if cache-misses > 0 else 2", "cache-misses was not" },
		{ "x=page-faults", "page-faults was not" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct rawpmu_result *row;
		struct rawpmu_results *results;

		ASSERT_EQ(0, take(cases[i][0], &results));
		row = rawpmu_results_find(results, "x");
		ASSERT_EQ(RAWPMU_NOT_COUNTED, row->quality) TH_LOG("%s", cases[i][0]);
		EXPECT_TRUE(isnan(row->value));
		EXPECT_NE(NULL, strstr(row->reason, cases[i][1]));
		rawpmu_results_free(results);
	}
}

TEST(errors_give_place_and_cause)
{
	static const char *const cases[][2] = {
		{ "x=", "x, column 1: expected a number" },
		{ "x=cycles +", "x, column 9: expected a number" },
		{ "x=(cycles", "x, column 8: expected ')'" },
		{ "x=cycles)", "x, column 7: this ')' closes nothing" },
		{ "x=cycles instructions", "x, column 8: expected an operator" },
		{ "x=1.2.3", "x, column 1: this is not a number" },
		{ "x=1e999", "x, column 1: this is not a number" },
		{ "x=min(1)", "x, column 6: expected ','" },
		{ "x=1 if 2", "x, column 7: expected 'else'" },
		{ "x=2*'cycles", "x, column 3: this quote is never closed" },
		{ "ipc,y=2 * cylces", "y, column 5: " },
		{ "x=x+1", "x, column 1: " },
		{ "x=#nothing", "constant nothing" },
		{ "nonsense", "no metric 'nonsense'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(value_of(cases[i][0]) == -1);
		EXPECT_NE(NULL, strstr(rawpmu_last_error(), cases[i][1]))
		TH_LOG("%s: %s", cases[i][0], rawpmu_last_error());
	}
}

static char *repeat(const char *before, const char *after, int times)
{
	static char text[1 << 21];
	char *at = stpcpy(text, "x=");

	for (int i = 0; i < times; i++)
		at = stpcpy(at, before);
	at = stpcpy(at, "cycles");
	for (int i = 0; i < times; i++)
		at = stpcpy(at, after);
	return text;
}

TEST(limits)
{
	struct rawpmu_results *results;

	EXPECT_TRUE(value_of(repeat("(", ")", RAWPMU_MAX_DEPTH)) == 3000);
	EXPECT_EQ(-E2BIG, take(repeat("(", ")", RAWPMU_MAX_DEPTH + 1), &results));
	EXPECT_NE(NULL, strstr(rawpmu_last_error(), "64 levels"));
	EXPECT_EQ(-E2BIG, take(repeat("min(1,", ")", 100000), &results));
	EXPECT_EQ(-E2BIG, take(repeat("1 if 0 else ", "", 100000), &results));
	EXPECT_TRUE(value_of(repeat("-", "", 100000)) == 3000);
	EXPECT_TRUE(value_of(repeat("", "+1", 10000)) == 13000);
	EXPECT_EQ(-E2BIG, take(repeat("", "+1", 100000), &results));
	EXPECT_EQ(-E2BIG, take(repeat("a", "", 300), &results));
}

/* Written out, the last would have 2^50 terms. */
TEST(metrics_share_their_parts)
{
	char list[2048] = "m0=instructions";

	for (int i = 0; i < 50; i++)
		sprintf(list + strlen(list), ",m%d=m%d+m%d", i + 1, i, i);
	EXPECT_TRUE(value_of(list) == 1000 * 0x1p50);
}

TEST(any_text_gives_a_value_or_a_message)
{
	static const char *const words[] = { "cycles", "-",    "(", ")",   ",",	   "1",
					     "/",      "min(", "'", "@",   " if ", " else ",
					     "\\",     "=",    "#", "\xff" };
	unsigned int seed = 1, accepted = 0;

	for (int i = 0; i < 3000; i++) {
		char text[128] = "x=", *at = text + 2;
		struct rawpmu_results *results;

		for (int length = rand_r(&seed) % 8; length >= 0; length--)
			at = stpcpy(at, words[rand_r(&seed) % ARRAY_SIZE(words)]);
		if (take(text, &results)) {
			EXPECT_NE(NULL, strstr(rawpmu_last_error(), "metric")) TH_LOG("%s", text);
		}
		accepted += !!results;
		rawpmu_results_free(results);
	}
	EXPECT_GT(accepted, 20);
}

TEST(a_plan_gains_only_what_it_lacks)
{
	struct rawpmu_plan *plan;

	ASSERT_EQ(0, rawpmu_plan_new(&plan, NULL));
	ASSERT_EQ(0, rawpmu_plan_add(plan, "cycles", RAWPMU_APPEND));
	EXPECT_EQ(-ENOENT, rawpmu_plan_add_metrics(plan, "ipc,nonsense", RAWPMU_APPEND));
	EXPECT_EQ(1, rawpmu_plan_size(plan));
	EXPECT_EQ(0, rawpmu_plan_add_metrics(plan, "ipc,cpi,x=1 if 1 else branches", RAWPMU_GROUP));
	ASSERT_EQ(2, rawpmu_plan_size(plan));
	EXPECT_STREQ("instructions", rawpmu_plan_name(plan, 1));
	rawpmu_plan_free(plan);
}

TEST_HARNESS_MAIN
