// SPDX-License-Identifier: GPL-2.0-only
/* Samplers on the real kernel. */
#include "need.h"

#include <pthread.h>
#include <rawpmu/sample.h>
#include <sys/mman.h>

#define PAGES 600
#define NOBODY 65534

#define OPTIONS(...) \
	(&(struct rawpmu_sampler_options){ sizeof(struct rawpmu_sampler_options), __VA_ARGS__ })
#define SOURCE(...) \
	(&(struct rawpmu_source_options){ sizeof(struct rawpmu_source_options), __VA_ARGS__ })
#define FAULTS SOURCE(.name = "page-faults", .mode = RAWPMU_USER)

static char *memory;

FIXTURE(live)
{
	struct rawpmu_sampler *sampler;
};

FIXTURE_SETUP(live)
{
	NEED("perf-events");
	memory = mmap(NULL, PAGES * getpagesize(), PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, memory);
	madvise(memory, PAGES * getpagesize(), MADV_NOHUGEPAGE);
}

FIXTURE_TEARDOWN(live)
{
	rawpmu_sampler_close(self->sampler);
}

static void touch(int first, int count)
{
	for (int page = first; page < first + count; page++)
		((volatile char *)memory)[page * getpagesize() + 8] = 1;
}

static const struct rawpmu_record *next_in_memory(struct rawpmu_sampler *sampler)
{
	const struct rawpmu_record *record;

	while (rawpmu_sampler_next(sampler, &record) == 1)
		if (record->type == PERF_RECORD_SAMPLE &&
		    record->address - (uintptr_t)memory < PAGES * getpagesize())
			return record;
	return NULL;
}

static int count_in_memory(struct rawpmu_sampler *sampler)
{
	int count = 0;

	while (next_in_memory(sampler))
		count++;
	return count;
}

static struct rawpmu_sampler_status status_of(const struct rawpmu_sampler *sampler)
{
	struct rawpmu_sampler_status status = { .size = sizeof(status) };

	rawpmu_sampler_status(sampler, &status);
	return status;
}

TEST_F(live, faults_come_in_order_through_a_ring_that_wraps)
{
	ASSERT_EQ(0,
		  rawpmu_sampler_open_addresses(&self->sampler, FAULTS, OPTIONS(.ring_bytes = 1)));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	for (int first = 0; first < PAGES; first += 30) {
		touch(first, 30);
		for (int page = first; page < first + 30; page++) {
			const struct rawpmu_record *got = next_in_memory(self->sampler);

			ASSERT_NE(NULL, got);
			ASSERT_EQ((uintptr_t)memory + page * getpagesize() + 8, got->address);
			ASSERT_EQ(getpid(), got->pid);
		}
	}
	EXPECT_EQ(0, status_of(self->sampler).lost);
}

TEST_F(live, only_a_started_sampler_samples)
{
	ASSERT_EQ(0, rawpmu_sampler_open_addresses(&self->sampler, FAULTS, NULL));
	for (int round = 0; round < 2; round++) {
		touch(100 * round, 10);
		ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
		touch(100 * round + 10, 7);
		ASSERT_EQ(0, rawpmu_sampler_stop(self->sampler));
	}
	EXPECT_EQ(14, count_in_memory(self->sampler));
}

TEST_F(live, what_a_full_ring_drops_is_counted)
{
	struct rawpmu_sampler_status status;

	ASSERT_EQ(0,
		  rawpmu_sampler_open_addresses(&self->sampler, FAULTS, OPTIONS(.ring_bytes = 1)));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	touch(0, PAGES);
	ASSERT_EQ(0, rawpmu_sampler_stop(self->sampler));
	EXPECT_LT(count_in_memory(self->sampler), PAGES);
	status = status_of(self->sampler);
	EXPECT_GE(status.samples + status.lost, PAGES);
	EXPECT_LE(status.samples + status.lost, PAGES + 20);
}

static void *touch_when_told(void *barrier)
{
	pthread_barrier_wait(barrier);
	touch(0, 50);
	return NULL;
}

TEST_F(live, a_process_includes_its_threads_and_children)
{
	const uint32_t flags = RAWPMU_SAMPLE_PROCESS | RAWPMU_SAMPLE_INHERIT;
	pthread_barrier_t barrier;
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	ASSERT_EQ(0, pthread_create(&thread, NULL, touch_when_told, &barrier));
	ASSERT_EQ(0,
		  rawpmu_sampler_open_addresses(&self->sampler, FAULTS, OPTIONS(.flags = flags)));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	if (!fork()) {
		touch(50, 20);
		_exit(0);
	}
	wait(NULL);
	EXPECT_EQ(70, count_in_memory(self->sampler));
}

TEST_F(live, whole_cpus_see_any_task)
{
	ASSERT_EQ(0, rawpmu_sampler_open_addresses(&self->sampler, FAULTS,
						   OPTIONS(.flags = RAWPMU_SAMPLE_CPUS)));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	if (!fork()) {
		touch(0, 20);
		_exit(0);
	}
	wait(NULL);
	EXPECT_EQ(20, count_in_memory(self->sampler));
}

TEST_F(live, buffers_are_named_before_and_after_the_start)
{
	const struct rawpmu_record *got;
	char names[64] = "";

	ASSERT_EQ(0, rawpmu_name_buffer(memory, 100, "a:b"));
	ASSERT_EQ(0, rawpmu_sampler_open_addresses(&self->sampler, FAULTS,
						   OPTIONS(.flags = RAWPMU_SAMPLE_MAPPINGS)));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	ASSERT_EQ(0, rawpmu_name_buffer(memory + 50, 7, "c/d"));
	while (rawpmu_sampler_next(self->sampler, &got) == 1)
		if (got->type == RAWPMU_RECORD_BUFFER)
			sprintf(strchr(names, '\0'), "[%s %d %d]", got->name,
				(int)(got->address - (uintptr_t)memory), (int)got->length);
	EXPECT_STREQ("[a:b 0 100][ 0 100][c/d 50 7]", names);
	EXPECT_EQ(-EINVAL, rawpmu_name_buffer(memory, 0, "empty"));
}

TEST_F(live, instructions_are_sampled_by_the_pmu)
{
	const struct perf_event_attr attr = {
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = 1000000,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.exclude_kernel = 1,
	};
	const struct rawpmu_record *got;

	NEED("perf");
	NEED("exact");
	ASSERT_EQ(0, rawpmu_sampler_open(&self->sampler, &attr, NULL));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	for (volatile int i = 0; i < 10000000; i++)
		;
	ASSERT_EQ(1, rawpmu_sampler_next(self->sampler, &got));
	EXPECT_EQ(getpid(), got->tid);
	EXPECT_EQ(1000000, got->period);
	ASSERT_GE(got->depth, 2);
	EXPECT_EQ(PERF_CONTEXT_USER, got->callchain[0]);
}

TEST_F(live, a_watchpoint_sees_each_store)
{
	const struct rawpmu_watch watch = { (uintptr_t)memory + 8, 1, .stores_only = 1 };

	NEED("watchpoints");
	NEED("no-compat");
	touch(0, 1);
	ASSERT_EQ(0, rawpmu_sampler_open_addresses(
			     &self->sampler, SOURCE(.watches = &watch, .nr_watches = 1), NULL));
	ASSERT_EQ(0, rawpmu_sampler_start(self->sampler));
	for (int i = 0; i < 123; i++) {
		touch(0, 2);
		(void)((volatile char *)memory)[8];
	}
	EXPECT_EQ(123, count_in_memory(self->sampler));
	EXPECT_STREQ("watchpoint", status_of(self->sampler).source);
}

TEST_F(live, without_precise_sampling_the_fallback_is_labelled)
{
	struct rawpmu_sampler_status status;

	NEED("emulated");
	ASSERT_EQ(0, rawpmu_sampler_open_addresses(&self->sampler, NULL, NULL));
	status = status_of(self->sampler);
	EXPECT_STREQ("page-faults", status.source);
	EXPECT_NE(NULL, strstr(status.meaning, "first touches"));
	ASSERT_NE(NULL, status.passed_over);
	EXPECT_NE(NULL, strstr(status.passed_over, "precise"));
}

TEST_F(live, an_ordinary_user_gets_user_mode_or_the_cure)
{
	struct rawpmu_sampler *refused;

	NEED("emulated");
	ASSERT_EQ(0, setuid(NOBODY));
	ASSERT_EQ(0, rawpmu_sampler_open_addresses(&self->sampler, NULL, NULL));
	EXPECT_EQ(RAWPMU_USER, status_of(self->sampler).mode);
	EXPECT_EQ(-EACCES,
		  rawpmu_sampler_open_addresses(&refused, SOURCE(.mode = RAWPMU_KERNEL), NULL));
	EXPECT_NE(NULL, strstr(rawpmu_last_error(), "perf_event_paranoid at 2; set it to 1"));
	EXPECT_EQ(NULL, refused);
}

TEST_F(live, bad_requests_are_refused)
{
	const struct rawpmu_watch crooked = { (uintptr_t)memory + 1, 4 };
	struct rawpmu_sampler **out = &self->sampler;

	EXPECT_EQ(-ESRCH, rawpmu_sampler_open_addresses(out, FAULTS, OPTIONS(.id = 1 << 30)));
	EXPECT_EQ(-EINVAL, rawpmu_sampler_open_addresses(out, FAULTS, OPTIONS(.cpus = "999")));
	EXPECT_EQ(-EINVAL, rawpmu_sampler_open_addresses(out, FAULTS, OPTIONS(.flags = 1 << 20)));
	EXPECT_EQ(-EINVAL, rawpmu_sampler_open_addresses(out, FAULTS, OPTIONS(.ring_bytes = ~0U)));
	EXPECT_EQ(-EINVAL, rawpmu_sampler_open_addresses(out, SOURCE(.name = "lbr"), NULL));
	EXPECT_EQ(-EINVAL, rawpmu_sampler_open_addresses(
				   out, SOURCE(.watches = &crooked, .nr_watches = 1), NULL));
}

TEST_HARNESS_MAIN
