// SPDX-License-Identifier: GPL-2.0-only
/* Free-running counters, and who gives way to whom. */
#include "counting.h"
#include "model.h"

FIXTURE(bare)
{
	uint32_t registers[8];
};

FIXTURE_SETUP(bare)
{
	NEED("no-frozen");
	if (has_feature("x86"))
		NEED("tracepoints");
	NEED_MODULE();
	ASSERT_OK(rawpmu_set_access(RAWPMU_ACCESS_ALL));
	ASSERT_TRUE(pin(0));
	setenv("RAWPMU_BACKEND", "direct", 1);
}

FIXTURE_TEARDOWN(bare)
{
}

TEST_F(bare, counts_on_every_cpu)
{
	ASSERT_OK(program(work_event(), NULL, self->registers));
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		ASSERT_TRUE(pin(cpu));
		EXPECT_TRUE(register_follows_work(self->registers[0]));
	}
}

TEST_F(bare, counts_only_on_the_cpus_named)
{
	NEED("smp");
	ASSERT_OK(program(many_events(1), "1", self->registers));
	EXPECT_EQ(0, cpu_status(0).programmed);
	EXPECT_EQ(1 << self->registers[0], cpu_status(1).programmed);
	EXPECT_EQ(0, cpu_status(1).free & cpu_status(1).programmed);
	EXPECT_EQ(0, bare_spin(self->registers[0], 1000));
}

TEST_F(bare, gives_each_event_its_own_register)
{
	NEED("model");
	ASSERT_OK(program("r11,r2205,cycles", NULL, self->registers));
	for (int i = 0; i < 3; i++)
		EXPECT_EQ((i ? i == 1 ? 0x27 : MODEL_CYCLES_RATE : 0x11) * 1000 * SPIN_INSTRUCTIONS,
			  bare_spin(self->registers[i], 1001) - bare_spin(self->registers[i], 1));
}

TEST_F(bare, keeps_the_old_counters_if_the_new_do_not_fit)
{
	ASSERT_OK(program(work_event(), NULL, self->registers));
	EXPECT_REFUSAL(ENOSPC, "40 counters needed", program(many_events(40), NULL, NULL));
	EXPECT_REFUSAL(EOPNOTSUPP, "no register", program("page-faults", NULL, NULL));
	EXPECT_REFUSAL(EINVAL, "list of CPUs", program("cycles", "one", NULL));
	EXPECT_TRUE(register_follows_work(self->registers[0]));
}

TEST_F(bare, shows_that_it_was_disturbed)
{
	ASSERT_OK(program(many_events(1), NULL, self->registers));
	EXPECT_EQ(0, cpu_status(0).disturbed);
	ASSERT_TRUE(meddle("zap"));
	EXPECT_EQ(1 << self->registers[0], cpu_status(0).disturbed);
}

TEST_F(bare, excludes_sets_and_is_excluded_by_them)
{
	struct rawpmu_set *set;

	ASSERT_OK(program("cycles", NULL, self->registers));
	EXPECT_REFUSAL(EBUSY, "program --clear", rawpmu_open(&set, "cycles", NULL));
	ASSERT_OK(rawpmu_program_clear(NULL) || rawpmu_open(&set, "cycles", NULL));
	EXPECT_STREQ("sets", machine_status().holder);
	EXPECT_REFUSAL(EBUSY, "open sets", program("cycles", NULL, NULL));
}

TEST_F(bare, gives_way_to_perf_that_came_first)
{
	struct rawpmu_set *set;
	uint64_t before;
	int fd;

	NEED("perf");
	fd = open_perf_cycles(0, true);
	ASSERT_GE(fd, 0);
	EXPECT_STREQ("perf", machine_status().holder);
	EXPECT_REFUSAL(EBUSY, "perf is using", program("cycles", NULL, NULL));
	EXPECT_REFUSAL(EBUSY, "perf is using", rawpmu_open(&set, "cycles", NULL));
	before = perf_value(fd);
	spin(100000);
	EXPECT_GT(perf_value(fd), before);
	close(fd);
	ASSERT_OK(program("cycles", NULL, self->registers));
}

/* Intel's version 6 cannot keep perf out, nor can Arm with no probes. Each says when it has lost a counter. */
TEST_F(bare, keeps_perf_out_or_says_so)
{
	int fd;

	NEED("perf");
	NEED("direct-reads");
	ASSERT_OK(program(work_event(), NULL, self->registers));
	fd = open_perf_cycles(0, false);
	EXPECT_TRUE(cpu_status(0).disturbed || register_follows_work(self->registers[0]));
	if (keeps_perf_out())
		EXPECT_EQ(0, perf_value(fd));
	close(fd);

	ASSERT_OK(rawpmu_program_clear(NULL));
	fd = open_perf_cycles(0, false);
	spin(100000);
	EXPECT_GT(perf_value(fd), 0);
}

TEST_F(bare, works_around_a_counter_that_firmware_runs)
{
	NEED("x86");
	NEED("no-perf");
	ASSERT_TRUE(meddle("occupy"));
	ASSERT_OK(program(many_events(2), NULL, self->registers));
	EXPECT_NE(0, self->registers[0]);
	EXPECT_NE(0, self->registers[1]);
	EXPECT_EQ(1, cpu_status(0).foreign);
	ASSERT_OK(rawpmu_program_clear(NULL));
	EXPECT_EQ(1, cpu_status(0).enabled);
	ASSERT_TRUE(meddle("zap"));
	EXPECT_EQ(1, cpu_status(0).free & 1);
}

TEST_HARNESS_MAIN
