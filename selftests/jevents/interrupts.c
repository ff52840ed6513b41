// SPDX-License-Identifier: GPL-2.0-only
#include "machine.h"

#include "interrupts.h"
#include "model.h"
#include "spin.h"

/* No emulator counts interrupts, but the model's rate shows which event was programmed. */
TEST(the_vendors_own_event_is_counted)
{
	uint64_t rate = model_rate(has_feature("intel") ? 0x1cb : 0x2c, 0);
	unsigned long long before;

	NEED("model");
	NEED_COUNTERS();
	interrupts_init();
	before = get_interrupts();
	spin(1000000);
	EXPECT_EQ(rate, (get_interrupts() - before) / (SPIN_INSTRUCTIONS * 1000000));
	interrupts_exit();
	EXPECT_EQ(0, get_interrupts());
}

TEST(a_count_that_does_not_open_stays_0)
{
	NEED("no-perf");
	NEED("no-pmu");
	interrupts_init();
	EXPECT_EQ(0, get_interrupts());
	interrupts_exit();
}

TEST_HARNESS_MAIN
