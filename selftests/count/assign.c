// SPDX-License-Identifier: GPL-2.0-only
/* Choosing counters, on made-up PMUs. */
#include "count/assign.h"
#include "count/schedule.h"
#include "counting.h"

#define SEED 20261225
#define CORTEX_A8 0x413fc082
#define CORTEX_A72 0x410fd083

static struct rpmu_info pmu_with(uint64_t slots)
{
	return (struct rpmu_info){ .nr_types = 1, .free = slots, .types[0].slots = slots };
}

static struct rp_demand needing(uint64_t counters)
{
	return (struct rp_demand){ .counters = counters, .on[0].nr_ways = 1 };
}

static bool assign(const struct rp_demand *demands, size_t count, struct rpmu_info info,
		   struct rpmu_event *events)
{
	const struct rp_demand *pointers[RP_MAX_GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		pointers[i] = &demands[i];
	return rp_assign(pointers, count, &info, events);
}

/* Hall's theorem: there is a matching unless some events have too few counters between them. */
static bool is_possible(const struct rp_demand *demands, int count)
{
	for (unsigned int subset = 1; subset < 1U << count; subset++) {
		uint64_t counters = 0;

		for (int i = 0; i < count; i++)
			counters |= subset >> i & 1 ? demands[i].counters : 0;
		if (__builtin_popcountll(counters) < __builtin_popcount(subset))
			return false;
	}
	return true;
}

TEST(finds_counters_whenever_there_are_any)
{
	struct rpmu_event events[8];
	struct rp_demand demands[8];

	srandom(SEED);
	for (int round = 0; round < 5000; round++) {
		int count = 1 + random() % 8;
		uint64_t used = 0;
		bool found;

		for (int i = 0; i < count; i++) {
			long bits = random();

			demands[i] = needing(bits & bits >> 8 & 0xff);
		}
		found = assign(demands, count, pmu_with(0xff), events);
		ASSERT_EQ(is_possible(demands, count), found) TH_LOG("round %d", round);
		for (int i = 0; found && i < count; i++) {
			ASSERT_TRUE(demands[i].counters & ~used & 1 << events[i].slot);
			used |= 1 << events[i].slot;
		}
	}
}

TEST(pairs_take_an_even_counter_and_the_next)
{
	struct rp_demand demands[] = { needing(0x3f), needing(0x3f), needing(0x3f), needing(0x3f) };
	struct rpmu_event events[4];

	demands[1].paired = demands[2].paired = true;
	ASSERT_TRUE(assign(demands, 3, pmu_with(0x3e), events));
	EXPECT_EQ(1, events[0].slot);
	EXPECT_EQ(2, events[1].slot);
	EXPECT_EQ(4, events[2].slot);
	EXPECT_FALSE(assign(demands, 4, pmu_with(0x3e), events));
}

TEST(a_loner_shares_only_with_fixed_counters)
{
	const uint64_t fixed = UINT64_C(1) << RPMU_SLOT_FIXED;
	struct rp_demand demands[] = { needing(0xf | fixed), needing(0xf), needing(0xf) };
	struct rpmu_event events[3];

	demands[1].alone = true;
	EXPECT_TRUE(assign(demands, 2, pmu_with(0xf | fixed), events));
	EXPECT_FALSE(assign(demands, 3, pmu_with(0xf | fixed), events));
}

static struct rpmu_info arm_pmu(uint32_t id, uint32_t version, uint64_t slots, uint32_t flags)
{
	struct rpmu_info info = pmu_with(slots | 1U << RPMU_SLOT_ARM_CYCLES);

	info.pmu = RPMU_PMU_ARM;
	info.types[0].id = id;
	info.types[0].version = version;
	info.types[0].flags = flags;
	info.types[0].events[0] = UINT64_MAX;
	return info;
}

static int demand_of(struct rp_demand *demand, const char *event, struct rpmu_info info)
{
	struct rp_wish wish = { .name = (char *)event, .text = (char *)event };

	return rp_demand_init(demand, &wish, &info, false);
}

TEST(a_core_with_no_filter_counts_both_modes_and_says_so)
{
	struct rpmu_info info = arm_pmu(CORTEX_A8, 1, 0xf, RPMU_CORE_NO_FILTER);
	struct rp_demand demand;

	ASSERT_OK(demand_of(&demand, "cycles", info));
	EXPECT_EQ(RAWPMU_USER | RAWPMU_KERNEL, demand.mode);
	EXPECT_REFUSAL(EOPNOTSUPP, "cannot tell user from kernel",
		       demand_of(&demand, "cycles:u", info));
}

TEST(frozen_events_leave_the_cycle_counter)
{
	struct rpmu_info info = arm_pmu(CORTEX_A8, 1, 0xf, RPMU_CORE_EVENTS_FROZEN);
	struct rp_demand demand;

	ASSERT_OK(demand_of(&demand, "cycles", info));
	EXPECT_EQ(1U << RPMU_SLOT_ARM_CYCLES, demand.counters);
	EXPECT_REFUSAL(ENODEV, "debug-enable", demand_of(&demand, "instructions", info));
}

static struct rpmu_info scheduled_pmu;

static int fits(const struct rp_part *part, struct rp_member *const *group, size_t count)
{
	struct rp_demand demands[RP_MAX_GROUP_SIZE];
	struct rpmu_event events[RPMU_SLOT_EXTRA];

	for (size_t i = 0; i < count; i++) {
		int err = demand_of(&demands[i], group[i]->name, scheduled_pmu);

		if (err)
			return err;
	}
	return assign(demands, count, scheduled_pmu, events);
}

static int passes_for_six_events(int counters)
{
	struct rawpmu_set set = { .options.flags = RAWPMU_MULTIPLEX };
	struct rp_member members[6], *pointers[6];
	struct rp_part part = { .set = &set, .nr_members = 6, .members = pointers };
	const struct rp_wish wish = { 0 };

	scheduled_pmu = arm_pmu(CORTEX_A72, 3, (UINT64_C(1) << counters) - 1, 0);
	for (int i = 0; i < 6; i++) {
		members[i] =
			(struct rp_member){ .wish = &wish, .name = "r8", .group = RP_NO_GROUP };
		pointers[i] = &members[i];
	}
	return rp_schedule(&part, fits);
}

TEST(six_events_take_as_many_passes_as_the_counters_need)
{
	EXPECT_REFUSAL(EOPNOTSUPP, "0 free", passes_for_six_events(0));
	EXPECT_EQ(2, passes_for_six_events(4));
	EXPECT_EQ(1, passes_for_six_events(31));
}

TEST_HARNESS_MAIN
