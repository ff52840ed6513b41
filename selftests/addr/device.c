// SPDX-License-Identifier: GPL-2.0-only
/* /dev/rawpmu_addr against its header. rawpmu.ko is not loaded. */
#include "need.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "addr/uapi/rawpmu_addr.h"

#define DEVICE "/dev/" RAWPMU_ADDR_DEVICE
#define CELLS 37
#define STRIDE 8

FIXTURE(walk)
{
	int fd;
	struct rawpmu_addr_setup setup;
	struct rawpmu_addr_run run;
	uint32_t trace[2 * CELLS];
};

FIXTURE_SETUP(walk)
{
	if (access(DEVICE, F_OK))
		ASSERT_EQ(0, system("insmod $RAWPMU_MODULES/rawpmu_addr.ko"));
	self->fd = open(DEVICE, O_RDWR);
	ASSERT_LE(0, self->fd);
	self->setup = (struct rawpmu_addr_setup){ sizeof(self->setup), .stride = STRIDE,
						  .length = CELLS * STRIDE };
	self->run = (struct rawpmu_addr_run){ sizeof(self->run), 2 * CELLS,
					      .trace = (uintptr_t)self->trace };
}

FIXTURE_TEARDOWN(walk)
{
	close(self->fd);
}

static int request(int fd, unsigned long command, void *argument)
{
	return ioctl(fd, command, argument) ? errno : 0;
}

#define SET_UP() request(self->fd, RAWPMU_ADDR_SETUP, &self->setup)
#define RUN() request(self->fd, RAWPMU_ADDR_RUN, &self->run)

TEST_F(walk, stores_go_where_the_trace_says_and_runs_carry_on)
{
	uint32_t buffer[CELLS * STRIDE / 4];

	memset(buffer, 1, sizeof(buffer));
	self->setup.buffer = (uintptr_t)buffer;
	self->setup.flags = RAWPMU_ADDR_STORE;
	self->run.count = 5;
	ASSERT_EQ(0, SET_UP());
	ASSERT_EQ(0, RUN());
	ASSERT_EQ(0, RUN());
	EXPECT_EQ(5, self->run.done);
	EXPECT_EQ(9 * STRIDE, self->trace[4]);
	for (size_t i = 0; i < ARRAY_SIZE(buffer); i++)
		EXPECT_EQ(i < 20 && i % 2 == 0, buffer[i] == 0);
}

TEST_F(walk, a_chase_is_one_cycle_through_all_cells)
{
	uint64_t seen = 0;

	self->setup.pattern = RAWPMU_ADDR_CHASE;
	ASSERT_EQ(0, SET_UP());
	ASSERT_EQ(0, RUN());
	for (int i = 0; i < CELLS; i++) {
		seen |= 1ULL << self->trace[i] / STRIDE;
		EXPECT_EQ(self->trace[i], self->trace[i + CELLS]);
	}
	EXPECT_EQ((1ULL << CELLS) - 1, seen);
}

TEST_F(walk, the_seed_decides_a_random_walk)
{
	uint32_t first[2 * CELLS];

	self->setup.pattern = RAWPMU_ADDR_RANDOM;
	for (int round = 0; round < 3; round++) {
		self->setup.buffer = 0;
		self->setup.seed = round / 2;
		ASSERT_EQ(0, SET_UP());
		ASSERT_EQ(0, RUN());
		if (!round)
			memcpy(first, self->trace, sizeof(first));
		EXPECT_EQ(round < 2, !memcmp(first, self->trace, sizeof(first)));
	}
}

static void ignore(int number)
{
}

/* The signal is a child's, which must get the one CPU from the run in order to send it. */
TEST_F(walk, a_long_run_yields_and_can_be_interrupted)
{
	cpu_set_t one = { { 1 } };

	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	ASSERT_EQ(0, SET_UP());
	self->run.count = RAWPMU_ADDR_MAX_COUNT;
	self->run.trace = 0;
	signal(SIGCHLD, ignore);
	if (!fork()) {
		usleep(100000);
		_exit(0);
	}
	EXPECT_EQ(EINTR, RUN());
	EXPECT_LT(0, self->run.done);
	EXPECT_GT(RAWPMU_ADDR_MAX_COUNT, self->run.done);
}

TEST_F(walk, limits_hold)
{
	const struct rawpmu_addr_setup good = self->setup;

	EXPECT_EQ(EINVAL, RUN());
	self->setup.stride = 6;
	EXPECT_EQ(EINVAL, SET_UP());
	self->setup = good;
	self->setup.pattern = RAWPMU_ADDR_CHASE + 1;
	EXPECT_EQ(EINVAL, SET_UP());
	self->setup = good;
	self->setup.length = RAWPMU_ADDR_MAX_LENGTH + 1;
	EXPECT_EQ(E2BIG, SET_UP());
	self->setup.length = RAWPMU_ADDR_MAX_LENGTH;
	EXPECT_EQ(ENOMEM, SET_UP());
	self->setup = good;
	ASSERT_EQ(0, SET_UP());
	self->run.count = RAWPMU_ADDR_MAX_COUNT + 1;
	EXPECT_EQ(E2BIG, RUN());
	EXPECT_EQ(ENOTTY, request(self->fd, RAWPMU_ADDR_RUN + 1, &self->run));
}

TEST_F(walk, a_run_stops_at_memory_that_is_gone)
{
	size_t page = getpagesize();
	char *buffer = mmap(NULL, 4 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	self->setup.buffer = (uintptr_t)buffer;
	self->setup.stride = page;
	self->setup.length = 4 * page;
	ASSERT_EQ(0, SET_UP());
	munmap(buffer + 3 * page, page);
	EXPECT_EQ(EFAULT, RUN());
	EXPECT_EQ(3, self->run.done);
}

TEST_F(walk, a_request_may_grow_by_zeroes)
{
	struct {
		struct rawpmu_addr_setup known;
		uint64_t newer;
	} longer = { self->setup, 1 };

	longer.known.size = sizeof(longer);
	EXPECT_EQ(E2BIG, request(self->fd, RAWPMU_ADDR_SETUP, &longer));
	longer.newer = 0;
	EXPECT_EQ(0, request(self->fd, RAWPMU_ADDR_SETUP, &longer));
	self->setup.size--;
	EXPECT_EQ(EINVAL, SET_UP());
}

TEST_F(walk, a_file_mode_is_not_enough_to_open_it)
{
	int err;

	ASSERT_EQ(0, chmod(DEVICE, 0666));
	ASSERT_EQ(0, seteuid(65534));
	err = open(DEVICE, O_RDWR) < 0 ? errno : 0;
	ASSERT_EQ(0, seteuid(0));
	chmod(DEVICE, 0600);
	EXPECT_EQ(EPERM, err);
}

TEST_HARNESS_MAIN
