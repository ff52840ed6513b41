// SPDX-License-Identifier: GPL-2.0-only
/* The structs, against what the kernel writes. */
#include "machine.h"

#include <sys/prctl.h>

#include "perf-iter.h"
#include "perf-record.h"

#define START (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)

static char *memory;

/* Makes some of everything happen, and gives the last record of one type. */
static const void *last(uint32_t type, struct perf_event_attr attr)
{
	const struct perf_event_header *header, *found = NULL;
	struct perf_iter iter;
	struct perf_fd pfd;
	char *touched;

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	attr.sample_period = 1;
	if (perf_fd_open(&pfd, &attr, 4))
		return NULL;
	perf_disable(&pfd); /* so that the next call to it takes no fault */
	perf_enable(&pfd);
	prctl(PR_SET_NAME, "renamed");
	if (attr.task && !fork())
		_exit(0);
	switch_out();
	touched = touch_pages(3);
	perf_disable(&pfd);
	memory = touched;
	perf_iter_init(&iter, &pfd);
	while (!perf_iter_finished(&iter) && (header = perf_buffer_read(&iter, NULL, 0)))
		if (header->type == type)
			found = header;
	return found;
}

#define LAST(record, type, ...)                                                             \
	do {                                                                                \
		NEED("perf-events");                                                        \
		record = last(PERF_RECORD_##type, (struct perf_event_attr){ __VA_ARGS__ }); \
		ASSERT_NE(NULL, record);                                                    \
	} while (0)

TEST(mappings)
{
	const struct perf_record_mmap2 *second;
	const struct perf_record_mmap *first;

	LAST(first, MMAP, .mmap_data = 1);
	EXPECT_LT((uintptr_t)memory - first->addr, first->len);
	EXPECT_STREQ("//anon", first->filename);
	LAST(second, MMAP2, .mmap_data = 1, .mmap2 = 1);
	EXPECT_EQ(PROT_READ | PROT_WRITE, second->prot);
	EXPECT_STREQ("//anon", second->filename);
}

TEST(tasks)
{
	const struct perf_record_switch *left;
	const struct perf_record_comm *comm;
	const struct perf_record_fork *child;

	LAST(comm, COMM, .comm = 1);
	EXPECT_STREQ("renamed", comm->comm);
	LAST(child, FORK, .task = 1);
	EXPECT_EQ(getpid(), child->ptid);
	EXPECT_EQ(sizeof(*child), child->hdr.size);
	LAST(left, SWITCH, .context_switch = 1);
	EXPECT_EQ(sizeof(*left), left->hdr.size);
}

TEST(samples_of_fixed_size)
{
	const struct perf_record_sample_ip_tid_time *task;
	const struct perf_record_sample_ip_cpu_time *cpu;
	const struct perf_record_sample_ip_addr *data;
	const struct perf_record_sample_ip *plain;

	LAST(plain, SAMPLE, .sample_type = START);
	EXPECT_EQ(sizeof(*plain), plain->hdr.size);
	LAST(task, SAMPLE, .sample_type = START | PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
	EXPECT_EQ(sizeof(*task), task->hdr.size);
	EXPECT_EQ(getpid(), task->tid);
	LAST(cpu, SAMPLE, .sample_type = START | PERF_SAMPLE_CPU | PERF_SAMPLE_TIME);
	EXPECT_EQ(sizeof(*cpu), cpu->hdr.size);
	EXPECT_LT(cpu->cpu, sysconf(_SC_NPROCESSORS_CONF));
	EXPECT_LT(task->time, cpu->time);
	LAST(data, SAMPLE,
	     .sample_type = START | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC);
	EXPECT_EQ(sizeof(*data), data->hdr.size);
	EXPECT_EQ((uintptr_t)memory + 2 * getpagesize(), data->addr);
}

TEST(samples_that_end_in_an_array)
{
	const uint64_t start = START | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	const struct perf_record_sample_ip_tid_regs_group *group;
	const struct perf_record_sample_ip_tid_callchain *chain;
	const struct perf_record_sample_ip_tid_regs *regs;

	LAST(chain, SAMPLE, .sample_type = start | PERF_SAMPLE_CALLCHAIN);
	EXPECT_EQ(sizeof(*chain) + 8 * chain->nr, chain->hdr.size);
	EXPECT_EQ(chain->ip, chain->ips[1]);
	LAST(regs, SAMPLE, .sample_type = start | PERF_SAMPLE_REGS_USER, .sample_regs_user = 3);
	EXPECT_EQ(sizeof(*regs) + 16, regs->hdr.size);
	EXPECT_EQ(sizeof(long) / 4, regs->abi);
	LAST(group, SAMPLE, .sample_type = start | PERF_SAMPLE_READ,
	     .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
			    PERF_FORMAT_TOTAL_TIME_RUNNING);
	ASSERT_EQ(1, group->nr);
	EXPECT_EQ(group->id, group->cntr[0].id);
}

TEST_HARNESS_MAIN
