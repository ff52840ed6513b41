// SPDX-License-Identifier: GPL-2.0-only
#include "machine.h"

#include <sys/ioctl.h>

#include "rdpmc.h"
#include "spin.h"

#define TURNS 100000

static unsigned long long __attribute__((noinline)) spend(struct rdpmc_ctx *ctx, long turns)
{
	unsigned long long before = rdpmc_read(ctx);

	spin(turns);
	return rdpmc_read(ctx) - before;
}

/* The least of some tries, since an interrupt may send a read down a longer path. */
static unsigned long long least(struct rdpmc_ctx *ctx, long turns)
{
	unsigned long long best = -1;

	for (int i = 0; i < 10; i++) {
		unsigned long long spent = spend(ctx, turns);

		best = spent < best ? spent : best;
	}
	return best;
}

static unsigned long long loop_cost(struct rdpmc_ctx *ctx)
{
	return least(ctx, 1 + TURNS) - least(ctx, 1);
}

TEST(generic_and_raw_events_count_exactly)
{
	struct rdpmc_ctx generic, raw;

	NEED_COUNTERS();
	ASSERT_EQ(0, rdpmc_open(PERF_COUNT_HW_INSTRUCTIONS, &generic));
	ASSERT_EQ(0, rdpmc_open(has_feature("x86") ? 0xc0 : 0x11, &raw));
	EXPECT_EQ(SPIN_INSTRUCTIONS * TURNS, loop_cost(&generic));
	EXPECT_EQ(SPIN_INSTRUCTIONS * TURNS, loop_cost(&raw));
	rdpmc_close(&generic);
	EXPECT_EQ(SPIN_INSTRUCTIONS * TURNS, loop_cost(&raw));
	rdpmc_close(&raw);
}

TEST(a_member_counts_beside_its_leader)
{
	struct perf_event_attr attr = { .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1 };
	struct rdpmc_ctx leader, member;

	NEED_COUNTERS();
	ASSERT_EQ(0, rdpmc_open(PERF_COUNT_HW_CPU_CYCLES, &leader));
	ASSERT_EQ(0, rdpmc_open_attr(&attr, &member, &leader));
	switch_out(); /* perf may not put a new member on the PMU before */
	EXPECT_EQ(SPIN_INSTRUCTIONS * TURNS, loop_cost(&member));
	rdpmc_close(&member);
	rdpmc_close(&leader);
}

TEST(the_descriptor_and_page_are_perfs)
{
	struct perf_event_attr attr = { .config = PERF_COUNT_HW_INSTRUCTIONS,
					.disabled = 1,
					.exclude_kernel = 1 };
	struct rdpmc_ctx ctx;

	NEED("perf");
	NEED_COUNTERS();
	ASSERT_EQ(0, rdpmc_open_attr(&attr, &ctx, NULL));
	EXPECT_EQ(0, spend(&ctx, TURNS));
	ASSERT_EQ(0, ioctl(ctx.fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(SPIN_INSTRUCTIONS * TURNS, loop_cost(&ctx));
	EXPECT_EQ(has_feature("x86"), ctx.buf->index != 0);
	rdpmc_close(&ctx);
}

/* Some programs take the register's number from the page, and read it for themselves. */
TEST(a_set_has_a_page_in_perfs_layout)
{
	unsigned long long by_hand __attribute__((unused));
	struct rdpmc_ctx ctx;

	NEED_COUNTERS();
	ASSERT_EQ(0, system("[ -e /dev/rawpmu ] || insmod $RAWPMU_MODULES/rawpmu.ko"));
	setenv("RAWPMU_BACKEND", "direct", 1);
	ASSERT_EQ(0, rdpmc_open(PERF_COUNT_HW_INSTRUCTIONS, &ctx));
	ASSERT_NE(NULL, ctx.buf);
	EXPECT_EQ(has_feature("direct-reads"), !!ctx.buf->cap_user_rdpmc);
	EXPECT_EQ(has_feature("direct-reads"), ctx.buf->index != 0);
#ifdef __x86_64__
	by_hand = __builtin_ia32_rdpmc(ctx.buf->index - 1) + ctx.buf->offset;
	EXPECT_GT(100, rdpmc_read(&ctx) - by_hand);
#endif
	rdpmc_close(&ctx);
}

TEST(an_event_with_no_register_is_still_read_right)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS };
	unsigned long long before;
	struct rdpmc_ctx ctx;

	ASSERT_EQ(0, rdpmc_open_attr(&attr, &ctx, NULL));
	touch_pages(1);
	rdpmc_read(&ctx);
	before = rdpmc_read(&ctx);
	touch_pages(50);
	EXPECT_EQ(50, rdpmc_read(&ctx) - before);
	rdpmc_close(&ctx);
}

TEST(no_pmu_is_a_failure)
{
	struct rdpmc_ctx ctx;

	NEED("no-pmu");
	EXPECT_EQ(-1, rdpmc_open(PERF_COUNT_HW_CPU_CYCLES, &ctx));
	EXPECT_EQ(ENODEV, errno);
}

TEST_HARNESS_MAIN
