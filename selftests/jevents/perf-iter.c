// SPDX-License-Identifier: GPL-2.0-only
#include "machine.h"

#include "perf-iter.h"

FIXTURE(ring)
{
	struct perf_fd pfd;
};

FIXTURE_SETUP(ring)
{
	/* A record has three words, so some straddle the ring's end. */
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR,
		.disabled = 1,
	};

	NEED("perf-events");
	EXPECT_EQ(-1, perf_fd_open_other(&self->pfd, &attr, 40, 0, -1));
	ASSERT_EQ(0, perf_fd_open(&self->pfd, &attr, 0));
	ASSERT_EQ(0, perf_enable(&self->pfd));
}

FIXTURE_TEARDOWN(ring)
{
	perf_fd_close(&self->pfd);
}

TEST_F(ring, every_sample_comes_once_in_order)
{
	int wrapped = 0;

	for (int round = 0; round < 10; round++) {
		char *memory = touch_pages(100);
		struct perf_iter iter;
		int page = 0;

		perf_iter_init(&iter, &self->pfd);
		while (!perf_iter_finished(&iter)) {
			uint64_t scratch[3];
			struct perf_event_header *header = perf_buffer_read(&iter, scratch, 8);

			if (!header) {
				wrapped++;
				header = perf_buffer_read(&iter, scratch, sizeof(scratch));
			}
			ASSERT_NE(NULL, header);
			ASSERT_EQ(PERF_RECORD_SAMPLE, header->type);
			page += perf_hdr_payload(header)[1] ==
				(uintptr_t)memory + page * getpagesize();
		}
		perf_iter_continue(&iter);
		ASSERT_EQ(100, page);
	}
	EXPECT_LT(0, wrapped);
	EXPECT_EQ(5 * getpagesize(), perf_mmap_size(2));
}

TEST_F(ring, a_disabled_event_adds_nothing)
{
	struct perf_iter iter;

	ASSERT_EQ(0, perf_disable(&self->pfd));
	perf_iter_init(&iter, &self->pfd);
	perf_iter_continue(&iter);
	touch_pages(5);
	perf_iter_init(&iter, &self->pfd);
	EXPECT_TRUE(perf_iter_finished(&iter));
}

TEST_F(ring, an_event_with_no_aux_area_has_none_to_map)
{
	struct perf_aux_map aux;

	EXPECT_EQ(-1, perf_aux_map(&self->pfd, &aux, 2, false));
	EXPECT_EQ(EOPNOTSUPP, errno);
	perf_aux_unmap(&self->pfd, &aux);
}

TEST(a_corrupt_record_ends_the_snapshot)
{
	uint64_t zeroes[8] = { 0 };
	struct perf_iter iter = { 63, .bufsize = 64, .avail = 16, .data = (char *)zeroes };

	EXPECT_EQ(NULL, perf_buffer_read(&iter, NULL, 0));
	EXPECT_TRUE(perf_iter_finished(&iter));
}

TEST_HARNESS_MAIN
