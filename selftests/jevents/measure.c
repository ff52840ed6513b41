// SPDX-License-Identifier: GPL-2.0-only
#include "machine.h"

#include <linux/perf_event.h>

#define EVENT_MACROS
#include "measure.h"
#include "spin.h"

#define WORK PERF_COUNT_HW_INSTRUCTIONS
#define SAME WORK
#define HALF WORK

static unsigned long long half(struct measure *group, unsigned long long total[N_COUNTER], int i)
{
	return total[i] / 2;
}

TEST(regions_add_up)
{
	static struct measure group[N_COUNTER] = { E(WORK), ETO0(SAME), EFUNC(HALF, 1, half) };
	unsigned long long work;
	double same, halved;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	NEED_COUNTERS();
	measure_group_init(group, "loop");
	for (int i = 0; i < 3; i++) {
		measure_group_start();
		spin(1000000);
		measure_group_stop();
		spin(1000000);
	}
	measure_group_finish();
	measure_print_all(out);
	measure_free_all();
	measure_print_all(out);
	fclose(out);
	ASSERT_EQ(3, sscanf(text, "loop: WORK %llu SAME %*u (%lf%%) HALF %*u (%lf%%)", &work, &same,
			    &halved));
	EXPECT_EQ(600, work / 10000);
	EXPECT_EQ(100, (int)(same + 0.5));
	EXPECT_EQ(50, (int)(halved + 0.5));
	EXPECT_EQ(NULL, strstr(text + 1, "loop"));
}

TEST_HARNESS_MAIN
