// SPDX-License-Identifier: GPL-2.0-only
/* Vendors' metrics in both dialects, from a made-up store. */
#include <rawpmu/events.h>

#include "mock-set.h"
#include "need.h"

static const struct rawpmu_alias none[] = { { NULL } };
static const struct rawpmu_alias events[] = {
	{ "a", "instructions" },
	{ "b", "cycles:k" },
	{ "c", "NO_SUCH.EVENT" },
	{ NULL },
};
static const struct rawpmu_alias constants[] = {
	{ "d", "20" },
	{ "t", "DURATIONTIMEINMILLISECONDS" },
	{ "u", "UNHEARD_OF" },
	{ NULL },
};

static const struct {
	const char *name, *groups, *unit, *formula;
	enum rawpmu_dialect dialect;
} metrics[] = {
	{ "miss_rate", "Good;Mixed", "100%", "d_ratio(branch\\-misses, instructions)" },
	{ "twice", "Good", "1e3per_1k", "2 * miss_rate" },
	{ "needs_more", "Mixed;Bad", "", "twice + no_such_event" },
	{ "needs_less", "", "", "no_such_event if #num_cpus_online < 1 else instructions" },
	{ "circle", "", "", "1 + circle" },
	{ "Info_Ratio", "", "percent", "100 * ( a ) / ( b + d * t )", RAWPMU_DIALECT_INTEL },
	{ "Info_Event", "", "", "a + c", RAWPMU_DIALECT_INTEL },
	{ "Info_Constant", "", "", "a * u", RAWPMU_DIALECT_INTEL },
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name */
int __wrap_rawpmu_vendor_metrics(const struct rawpmu_model *model, const char *name,
				 int (*fn)(void *, const struct rawpmu_vendor_metric *), void *arg)
{
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(metrics) && !result; i++) {
		const struct rawpmu_vendor_metric metric = {
			.name = metrics[i].name,
			.groups = metrics[i].groups,
			.unit = metrics[i].unit,
			.formula = metrics[i].formula,
			.events = metrics[i].dialect ? events : none,
			.constants = metrics[i].dialect ? constants : none,
			.core = rawpmu_model_core(model, 0),
			.dialect = metrics[i].dialect,
		};

		if (!name || !strcasecmp(name, metric.name))
			result = fn(arg, &metric);
	}
	return result;
}

/* The metrics' values and units, or the error. */
static const char *outcome(const char *list)
{
	static const struct rawpmu_set set = { {
		COUNT("instructions", 1000),
		COUNT("branch-misses", 50),
		COUNT("cycles:k", 3900),
		COUNT("duration_time", 5000000),
	} };
	const struct rawpmu_results_options options = { sizeof(options), .metrics = list };
	const struct rawpmu_result *row;
	struct rawpmu_results *results;
	static char text[256];
	char *at = text;

	if (rawpmu_results_take(&results, &set, &options))
		return rawpmu_last_error();
	for (size_t i = rawpmu_size(&set); (row = rawpmu_results_at(results, i)); i++)
		at += sprintf(at, "%g%s;", row->value, row->unit);
	rawpmu_results_free(results);
	return text;
}

TEST(perfs_dialect_scales_only_what_is_shown)
{
	EXPECT_STREQ("5%;", outcome("MISS_RATE"));
	EXPECT_STREQ("100per_1k;", outcome("twice"));
	EXPECT_STREQ("1000;", outcome("needs_less"));
	EXPECT_STREQ("1.1;", outcome("mine = 1 + twice"));
}

TEST(intels_dialect)
{
	EXPECT_STREQ("25percent;", outcome("info_ratio"));
}

TEST(a_group_has_what_can_be_counted)
{
	EXPECT_STREQ("5%;100per_1k;", outcome("good"));
	EXPECT_STREQ("5%;", outcome("Mixed"));
	EXPECT_NE(NULL, strstr(outcome("Bad"), "no_such_event"));
}

TEST(a_refusal_names_the_missing_input)
{
	EXPECT_NE(NULL, strstr(outcome("needs_more"), "no_such_event"));
	EXPECT_NE(NULL, strstr(outcome("Info_Event"), "NO_SUCH.EVENT"));
	EXPECT_NE(NULL, strstr(outcome("Info_Constant"), "UNHEARD_OF"));
	EXPECT_NE(NULL, strstr(outcome("circle"), "in terms of itself"));
}

TEST_HARNESS_MAIN
