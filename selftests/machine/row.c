// SPDX-License-Identifier: GPL-2.0-only
/* A skip is judged by the table of guests, so the table must be true. */
#include "need.h"

TEST(describes_this_machine)
{
	const char *row = getenv("RAWPMU_ROW");

	NEED("emulated");
	ASSERT_NE(NULL, row);
	for (const struct feature *feature = machine_features; feature->name; feature++) {
		EXPECT_EQ(feature_listed(row, "", feature->name), has_feature(feature->name))
		TH_LOG("the row and the machine differ about %s", feature->name);
	}
}

TEST_HARNESS_MAIN
