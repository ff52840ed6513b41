// SPDX-License-Identifier: GPL-2.0-only
/* <rawpmu/armpmu.h>, used as register-level programs use it. */
#include <rawpmu/armpmu.h>

#include "counting.h"

/* Names that such programs keep for themselves. */
static const unsigned int perf_event[] = { SW_INCR, CPU_CYCLES };

static void pmu_start(void)
{
	enable_pmu();
	ccnt_divider(0);
	reset_ccnt();
	reset_pmn();
	for (unsigned int counter = 0; counter < 31; counter++) {
		pmn_config(counter, perf_event[counter % 2]);
		enable_pmn(counter);
	}
	enable_ccnt();
}

TEST(reads_access_as_off_until_it_is_all)
{
	uint32_t bits = 1;

	ASSERT_TRUE(load_module());
	MRC_PMU(bits, PMUSERENR);
	EXPECT_EQ(0, bits);
	if (!rawpmu_set_access(RAWPMU_ACCESS_READ)) {
		MRC_PMU(bits, PMUSERENR);
		EXPECT_EQ(0, bits);
	}
}

TEST(names_events_and_cpus)
{
	unsigned int cpu, node;

	EXPECT_STREQ("L1D_CACHE_ST", pmn_event_name(0x41));
	EXPECT_EQ(NULL, pmn_event_name(0x3f));
	setaff(nr_cpus() - 1);
	EXPECT_EQ(nr_cpus() - 1, getcpu());
	EXPECT_EQ(0, getcpu(&cpu, &node));
}

FIXTURE(all){};

FIXTURE_SETUP(all)
{
	NEED_MODULE();
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	setaff(getcpu());
}

FIXTURE_TEARDOWN(all)
{
}

TEST_F(all, counts_without_enabling_a_counter)
{
	uint32_t cycles;

	NEED("no-frozen");
	enable_pmn();
	set_pmn(0, CPU_CYCLES);
	reset_pmn();
	reset_ccnt();
	spin(100000);
	MRC_PMU(cycles, PMCCNTR);
	EXPECT_GT(cycles, 0);
	EXPECT_GE(read_pmn(0), cycles / 2);
}

TEST_F(all, increments_exactly)
{
	NEED("no-frozen");
	pmu_start();
	for (int i = 0; i < 100; i++)
		pmu_software_increment(2);
	disable_pmn(2);
	pmu_software_increment(2);
	EXPECT_EQ(100, read_pmn(2));
	EXPECT_EQ(0, read_pmn(0));
}

TEST_F(all, stops_everything_or_one_counter)
{
	uint32_t cycles;

	NEED("no-frozen");
	pmu_start();
	disable_pmn();
	cycles = read_ccnt();
	spin(100000);
	EXPECT_EQ(cycles, read_ccnt());
	enable_pmn();
	spin(100000);
	disable_ccnt();
	EXPECT_GT(read_ccnt(), cycles);
	EXPECT_EQ(read_ccnt(), read_ccnt());
}

TEST_F(all, divides_cycles)
{
	NEED("exact");
	pmu_start();
	ccnt_divider(1);
	reset_ccnt();
	spin(64000);
	EXPECT_WITHIN(1000 * SPIN_INSTRUCTIONS, 2000 * SPIN_INSTRUCTIONS, read_ccnt());
}

TEST_F(all, flags_an_overflow)
{
	NEED("no-frozen");
	pmu_start();
	write_flags(UINT32_MAX);
	MCR_PMU(0, PMSELR);
	MCR_PMU(UINT32_MAX, PMXEVCNTR);
	pmu_software_increment(0);
	EXPECT_EQ(1, read_flags() & 1);
	write_flags(1);
	EXPECT_EQ(0, read_flags() & 1);
}

TEST_F(all, reads_what_the_core_lacks_as_zero)
{
	uint32_t common, value = 1;

	pmu_start();
	EXPECT_EQ(0, read_pmn(getPMN()));
	MCR_PMU(getPMN(), PMSELR);
	MRC_PMU(value, PMXEVCNTR);
	EXPECT_EQ(0, value);
	MCR_PMU(1, PMINTENSET);
	MRC_PMU(value, PMINTENSET);
	EXPECT_EQ(0, value);
	MCR_PMU(0, PMOVSSET);
	MRC_PMU(value, PMCEID1);
	MRC_PMU(common, PMCEID0);
	if (has_feature("emulated"))
		EXPECT_EQ(has_feature("armv8"), common >> CPU_CYCLES & 1);
}

TEST_F(all, marks_a_set_whose_registers_it_rewrites)
{
	struct rawpmu_set *set;
	uint64_t before;

	NEED("no-frozen");
	setenv("RAWPMU_BACKEND", "direct", 1);
	ASSERT_OK(start_set(&set, "cycles", 0));
	spin(1000);
	before = count_of(set, 0).value;
	reset_pmn();
	EXPECT_EQ(RAWPMU_DISTURBED, count_of(set, 0).quality);
	EXPECT_GE(count_of(set, 0).value, before);
	ASSERT_OK(rawpmu_reset(set));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 0).quality);
	pmu_start();
	EXPECT_EQ(RAWPMU_DISTURBED, count_of(set, 0).quality);
}

TEST_HARNESS_MAIN
