// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every modifier, term, scale and unit is honoured or refused, on each back end. On x86 the event's
 * select is read back from the emulated register, so a bit that anyone drops on the way shows.
 */
#include <rawpmu/report.h>
#include <sys/mman.h>

#include "counting.h"
#include "model.h"

#define REFUSED (-1.0)
#define WITH_KERNEL (RAWPMU_USER | RAWPMU_KERNEL)

struct row {
	const char *event;
	const char *needs; /* features, or NULL */
	double direct, perf; /* what it counts for each instruction of a loop, or REFUSED */
	uint32_t mode; /* or 0 for user */
	uint64_t select; /* bits that must be in some counter's select register */
};

/* clang-format off */
static const struct row rows[] = {
	/* Privilege levels, in perf's letters and in libpfm4's words. */
	{ "instructions", NULL, 1, 1 },
	{ "instructions:u", NULL, 1, 1 },
	{ "instructions:k", NULL, 0, 0, RAWPMU_KERNEL },
	{ "instructions:uk", NULL, 1, 1, WITH_KERNEL },
	{ "instructions:h", NULL, REFUSED, 0, RAWPMU_HYPERVISOR },
	{ "instructions:uh", "x86", 1, 1, RAWPMU_USER | RAWPMU_HYPERVISOR },
	{ "instructions:uh", "arm", REFUSED, 1, RAWPMU_USER | RAWPMU_HYPERVISOR },
	{ "instructions:user", NULL, 1, 1 },
	{ "instructions:sup", NULL, 0, 0, RAWPMU_KERNEL },
	{ "instructions:hv", NULL, REFUSED, 0, RAWPMU_HYPERVISOR },
	{ "instructions:k=0:hv=0", NULL, 1, 1 },
	/* Guest, host and idle. */
	{ "instructions:G", "intel", REFUSED, 0 },
	{ "instructions:G", "arm64 no-old-perf", REFUSED, 0 },
	{ "instructions:G", "arm64 old-perf", REFUSED, REFUSED },
	{ "instructions:H", NULL, REFUSED, 1 },
	{ "instructions:I", "x86", REFUSED, 1 },
	{ "instructions:I", "arm", REFUSED, REFUSED },
	/* Scheduling. The tests below and losses.c show what these do beside other events. */
	{ "instructions:D", NULL, 1, 1 },
	{ "instructions:e", NULL, REFUSED, 1 },
	{ "instructions:W", NULL, 1, 1 },
	{ "cpu/instructions,no-inherit/", NULL, 1, 1 },
	{ "cpu/instructions,inherit/", NULL, REFUSED, REFUSED },
	{ "cpu/instructions,percore=0/", NULL, 1, 1 },
	{ "cpu/instructions,percore=1/", NULL, 1, 1 },
	/* What shapes samples leaves a count as it is. */
	{ "instructions:p", NULL, REFUSED, 1 },
	{ "instructions:P", NULL, 1, 1 },
	{ "instructions:S", NULL, 1, 1 },
	{ "instructions:b", NULL, 1, 1 },
	{ "instructions:R", NULL, REFUSED, REFUSED },
	{ "cpu/instructions,period=1000/", NULL, 1, 1 },
	{ "cpu/instructions,freq=1000/", NULL, 1, 1 },
	{ "cpu/instructions,call-graph=fp,time=1,stack-size=8,max-stack=8/", NULL, 1, 1 },
	{ "cpu/instructions,branch_type=any,nr=1,overwrite,no-overwrite/", NULL, 1, 1 },
	{ "cpu/instructions,aux-output,aux-sample-size=8,metric-id=m,name=n/", NULL, 1, 1 },
	/* Fields of the select register. */
	{ "cpu/event=0x11/", "model", 0x11, 0x11, 0, 0x11 },
	{ "cpu/config=0x211/", "model", 0x13, 0x13, 0, 0x211 },
	{ "cpu/event=0x11,umask=2/", "model", 0x13, 0x13, 0, 0x211 },
	{ "cpu/event=0x11,edge/", "model", 0x11, 0x11, 0, 0x40011 },
	{ "cpu/event=0x11,inv/", "model", 0x11, 0x11, 0, 0x800011 },
	{ "cpu/event=0x11,cmask=5/", "model", 0x11, 0x11, 0, 0x5000011 },
	{ "r11:c=5:i:e", "model", 0x11, 0x11, 0, 0x5840011 },
	{ "cpu/event=0x111/", "amd", 0x111, 0x111, 0, 0x100000011 },
	{ "cpu/event=0x11,pc/", "intel", REFUSED, REFUSED },
	{ "cpu/event=0x11,config=0x400000000000000/", "model", REFUSED, REFUSED },
	{ "cpu/event=0x11,config1=1/", "model", REFUSED, REFUSED },
	{ "cpu/instructions,config2=1/", NULL, REFUSED, REFUSED },
	{ "cpu/event=0x11,any/", "skylake no-msr-faults", 0x11, 0x11, 0, 0x200011 },
	{ "cpu/event=0x11,in_tx/", "skylake", REFUSED, REFUSED },
	{ "cpu/event=0x11,in_tx_cp/", "skylake", REFUSED, REFUSED },
	{ "cpu/event=0x11,eq=1/", "skylake", REFUSED, REFUSED },
	/* Extra registers, whose low byte the model adds to the count. */
	{ "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/", "skylake no-msr-faults", 0xb9, 0xb9 },
	{ "cpu/event=0xcd,umask=1,ldlat=4/", "skylake no-msr-faults", 0xd2, 0xd2 },
	{ "cpu/event=0xc6,umask=1,frontend=0x11/", "skylake no-msr-faults", 0xd8, 0xd8 },
	{ "cpu/event=0x11,offcore_rsp=1/", "intel", REFUSED, REFUSED },
	{ "cpu/event=8,long/", "arm64 no-old-perf", 1, 1 },
	{ "cpu/event=8,rdpmc/", "arm64 perf-reads", 1, 1 },
	{ "cpu/event=8,rdpmc/", "arm64 no-perf-reads", 1, REFUSED },
	{ "cpu/event=8,threshold=1/", "arm64", REFUSED, REFUSED },
};
/* clang-format on */

FIXTURE(modifier)
{
	struct rawpmu_set *set;
	bool direct;
};

FIXTURE_VARIANT(modifier)
{
	const char *backend;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(modifier, direct) { "direct" };
FIXTURE_VARIANT_ADD(modifier, perf) { "perf" };
/* clang-format on */

FIXTURE_SETUP(modifier)
{
	NEED("exact");
	NEED_BACKEND(variant->backend);
	ASSERT_TRUE(pin(0));
	self->direct = !strcmp(variant->backend, "direct");
}

FIXTURE_TEARDOWN(modifier)
{
	rawpmu_close(self->set);
}

static bool applies(const struct row *row)
{
	char needs[64], *rest = needs, *feature;

	snprintf(needs, sizeof(needs), "%s", row->needs ? row->needs : "pmu");
	while ((feature = strsep(&rest, " ")))
		if (!has_feature(feature))
			return false;
	return true;
}

/* The meddler's first words are the selects of CPU 0. */
static bool is_selected(uint64_t bits)
{
	const char *path = "/sys/module/pmu_meddler/parameters/registers";
	char line[256] = "", *at = line;
	FILE *registers;

	if (access(path, F_OK))
		insert("pmu_meddler", "");
	registers = fopen(path, "re");
	if (!registers)
		return false;
	fgets(line, sizeof(line), registers);
	fclose(registers);
	for (int counter = 0; counter < 4; counter++)
		if ((strtoull(at, &at, 16) & bits) == bits)
			return true;
	return false;
}

/* A read by system call adds to what kernel mode counts, but not in step with the loop. */
static bool counts_at(const struct rawpmu_set *set, double rate)
{
	const struct rawpmu_counter *counter = rawpmu_counter(set, 0);
	double counted = (double)least_spin(counter, 200001) - (double)least_spin(counter, 1);

	counted /= 200000 * SPIN_INSTRUCTIONS;
	return counted > rate - 0.25 && counted < rate + 0.25;
}

static const char *fault_of(const struct row *row, double wanted, struct rawpmu_set **set)
{
	int err = start_set(set, row->event, 0);

	if (wanted == REFUSED)
		return err == -EOPNOTSUPP || err == -EINVAL ? NULL : "is not refused";
	if (err)
		return rawpmu_last_error();
	if (!counts_at(*set, wanted))
		return "counts at another rate";
	if (row->select && !is_selected(row->select))
		return "has lost bits of its select";
	if (count_of(*set, 0).mode != (row->mode ? row->mode : RAWPMU_USER))
		return "shows another mode";
	/* Where the whole CPU is counted, a kernel thread may get into that. */
	if (row->mode & RAWPMU_KERNEL && !has_feature("follows"))
		return NULL;
	/* A guest cannot know that its 0 is real. */
	if (!count_of(*set, 0).value)
		return strstr(count_of(*set, 0).reason ?: "", "hypervisor") ? NULL : "trusts a 0";
	return count_of(*set, 0).reason;
}

TEST_F(modifier, each_is_honoured_or_refused)
{
	struct rawpmu_set *holder;

	/* Taking the PMU for each row would be most of the time. */
	ASSERT_OK(rawpmu_open(&holder, "cycles", NULL));
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		const char *fault;

		if (!applies(row))
			continue;
		fault = fault_of(row, self->direct ? row->direct : row->perf, &self->set);
		EXPECT_EQ(NULL, fault) TH_LOG("%s: %s", row->event, fault);
		rawpmu_close(self->set);
		self->set = NULL;
	}
	rawpmu_close(holder);
}

TEST_F(modifier, a_weak_group_splits_and_a_strong_one_does_not)
{
	char events[4200];

	snprintf(events, sizeof(events), "{%s}", many_events(14));
	EXPECT_REFUSAL(ENOSPC, "split the group", start_set(&self->set, events, RAWPMU_MULTIPLEX));
	snprintf(events, sizeof(events), "{%s}:W", many_events(14));
	ASSERT_OK(start_set(&self->set, events, RAWPMU_MULTIPLEX));
	EXPECT_GT(rawpmu_group(self->set, 13), 0);
}

TEST(an_exclusive_event_has_the_pmu_to_itself)
{
	struct rawpmu_set *set;

	NEED("no-old-perf");
	NEED("exact");
	NEED_BACKEND("perf");
	ASSERT_OK(start_set(&set, "instructions,cycles:e", RAWPMU_MULTIPLEX));
	while (count_of(set, 0).time_enabled < 50000000)
		spin(1000000);
	EXPECT_EQ(RAWPMU_SCALED, count_of(set, 0).quality);
	EXPECT_EQ(RAWPMU_SCALED, count_of(set, 1).quality);
}

static uint64_t faults_of(struct rawpmu_set *set, size_t event)
{
	volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t before = value_of(set, event);

	*page = 1;
	return value_of(set, event) - before;
}

TEST(software_events_have_modes_too)
{
	struct rawpmu_set *set;

	NEED("perf-events");
	ASSERT_OK(start_set(&set, "page-faults:u,page-faults:h,page-faults:H,task-clock:u", 0));
	EXPECT_GT(faults_of(set, 0), 0);
	EXPECT_EQ(0, faults_of(set, 1));
	EXPECT_EQ(RAWPMU_EXACT, count_of(set, 1).quality);
	EXPECT_GT(faults_of(set, 2), 0);
	EXPECT_EQ(WITH_KERNEL, count_of(set, 3).mode);
	EXPECT_REFUSAL(EOPNOTSUPP, "leave out :G", rawpmu_open(&set, "page-faults:G", NULL));
}

/* The guests have Debian's kernels, which deny perf to ordinary users from 3 on. */
TEST(the_kernels_accounts_have_no_modes)
{
	struct rawpmu_set *set;

	NEED("emulated");
	put("/proc/sys/kernel/perf_event_paranoid", "4");
	ASSERT_TRUE(become_nobody());
	EXPECT_GT(0, rawpmu_open(&set, "page-faults:k", NULL));
	EXPECT_GT(0, rawpmu_open(&set, "page-faults:G", NULL));
	ASSERT_OK(start_set(&set, "page-faults:uk", 0));
	EXPECT_GT(faults_of(set, 0), 0);
}

TEST(a_cpus_idle_time_cannot_be_left_out)
{
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;

	NEED("perf-events");
	ASSERT_OK(rawpmu_plan_new(&plan, NULL) || rawpmu_plan_add_cpus(plan, NULL) ||
		  rawpmu_plan_add(plan, "cpu-clock:I", RAWPMU_APPEND));
	EXPECT_REFUSAL(EOPNOTSUPP, "leave out :I", rawpmu_plan_open(plan, &set));
}

TEST_F(modifier, the_kernels_scale_is_applied_to_results_alone)
{
	const struct rawpmu_result *slots;
	struct rawpmu_results *results;

	NEED("skylake");
	NEED("perf");
	ASSERT_OK(start_set(&self->set, "topdown-total-slots,cycles", 0));
	spin(1000000);
	ASSERT_OK(rawpmu_stop(self->set) || rawpmu_results_take(&results, self->set, NULL));
	slots = rawpmu_results_at(results, 0);
	EXPECT_TRUE(count_of(self->set, 0).scale == 4);
	EXPECT_EQ(value_of(self->set, 0), slots->count);
	EXPECT_WITHIN(3.99 * value_of(self->set, 1), 4.01 * value_of(self->set, 1), slots->value);
}

TEST_HARNESS_MAIN
