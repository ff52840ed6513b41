// SPDX-License-Identifier: GPL-2.0-only
/* Signals, exits, kills and descriptors that outlive their owner. */
#include <sys/socket.h>
#include <sys/time.h>

#include "counting.h"
#include "uapi/rawpmu.h"

FIXTURE(task)
{
	struct rawpmu_set *set;
};

FIXTURE_SETUP(task)
{
	NEED_BACKEND("direct");
}

FIXTURE_TEARDOWN(task)
{
}

static const struct rawpmu_counter *handlers_counter;
static volatile long signals, handler_falls;

static void read_in_handler(int signal)
{
	static uint64_t last;
	uint64_t value = rawpmu_read(handlers_counter);

	handler_falls += value < last;
	last = value;
	signals++;
}

/* The two count very differently, so that a read of the wrong one shows. */
TEST_F(task, handlers_read_another_counter)
{
	const struct itimerval often = { { 0, 300 }, { 0, 300 } };
	const struct rawpmu_counter *counter;
	uint64_t last = 0;
	long wrong = 0;

	ASSERT_OK(start_set(&self->set, has_feature("x86") ? "r11,rfe" : "r11,r0", 0));
	counter = rawpmu_counter(self->set, 0);
	handlers_counter = rawpmu_counter(self->set, 1);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = read_in_handler }, NULL);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));
	while (signals < 300) {
		uint64_t value = rawpmu_read(counter);
		uint64_t values[2] = { 0 };

		rawpmu_read_all(self->set, values);
		wrong += value < last || values[0] < value;
		last = values[0];
	}
	signal(SIGALRM, SIG_IGN);
	EXPECT_EQ(0, wrong + handler_falls);
}

static void *count_and_exit(void *set)
{
	if (!start_set(set, work_event(), 0))
		spin(100000);
	return NULL;
}

static void *read_set(void *set)
{
	return (void *)(uintptr_t)value_of(set, 0);
}

/* The next thread is given the same stack, and so the same thread pointer. */
TEST_F(task, a_set_outlives_its_thread)
{
	pthread_t thread;
	uint64_t total;
	void *seen;

	ASSERT_EQ(0, pthread_create(&thread, NULL, count_and_exit, &self->set));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ASSERT_NE(NULL, self->set);
	ASSERT_TRUE(sets_drop_to(0));
	EXPECT_STREQ("none", machine_status().holder);
	EXPECT_FALSE(may_read());

	total = value_of(self->set, 0);
	EXPECT_GE(total, has_feature("exact") ? 100000 * SPIN_INSTRUCTIONS : 1);
	ASSERT_EQ(0, pthread_create(&thread, NULL, read_set, self->set));
	ASSERT_EQ(0, pthread_join(thread, &seen));
	EXPECT_EQ((uintptr_t)total, (uintptr_t)seen);
	rawpmu_close(self->set);
}

static int count_until_killed(bool cpus)
{
	struct rawpmu_plan *plan;
	struct rawpmu_set *set;

	if (rawpmu_plan_new(&plan, NULL) || rawpmu_plan_add(plan, "cycles", RAWPMU_APPEND) ||
	    (cpus && rawpmu_plan_add_cpus(plan, NULL)) || rawpmu_plan_start(plan, &set))
		return 99;
	for (;;)
		value_of(set, 0);
}

TEST_F(task, a_kill_leaves_nothing_behind)
{
	for (int cpus = 0; cpus < 2; cpus++) {
		pid_t child = fork();

		if (!child)
			_exit(count_until_killed(cpus));
		ASSERT_TRUE(sets_drop_to(cpus ? nr_cpus() : 1));
		usleep(20000);
		kill(child, SIGKILL);
		EXPECT_EQ(-SIGKILL, fate_of(child));
		EXPECT_TRUE(sets_drop_to(0));
		EXPECT_STREQ("none", machine_status().holder);
	}
	EXPECT_TRUE(unload_module());
}

TEST_F(task, a_child_does_not_keep_a_closed_set_alive)
{
	pid_t child;

	ASSERT_OK(start_set(&self->set, "cycles", 0));
	child = fork();
	if (!child)
		_exit(pause());
	rawpmu_close(self->set);
	EXPECT_STREQ("none", machine_status().holder);
	kill(child, SIGKILL);
	fate_of(child);
}

union rights {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static int send_own_set(int socket)
{
	union rights rights = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
					    .cmsg_level = SOL_SOCKET,
					    .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &rights, .msg_controllen = sizeof(rights) };
	int fd = dup(0);
	struct rawpmu_set *set;

	/* The set gets the lowest free descriptor. */
	close(fd);
	if (start_set(&set, work_event(), 0))
		return 99;
	spin(100000);
	memcpy(CMSG_DATA(&rights.header), &fd, sizeof(fd));
	return sendmsg(socket, &message, 0) || raise(SIGSTOP);
}

static uint64_t read_by_descriptor(int fd)
{
	struct rpmu_value value = { 0 };
	struct rpmu_read read = { sizeof(read), .nr_values = 1, .values = (uintptr_t)&value };

	ioctl(fd, RPMU_IOC_READ, &read);
	return value.count;
}

TEST_F(task, a_passed_descriptor_gives_totals_and_no_access)
{
	union rights rights;
	struct msghdr message = { .msg_control = &rights, .msg_controllen = sizeof(rights) };
	int sockets[2], fd;
	uint64_t total;
	pid_t child;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	child = fork();
	if (!child)
		_exit(send_own_set(sockets[1]));
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	ASSERT_EQ(0, recvmsg(sockets[0], &message, MSG_DONTWAIT));
	memcpy(&fd, CMSG_DATA(&rights.header), sizeof(fd));

	total = read_by_descriptor(fd);
	EXPECT_GE(total, has_feature("exact") ? 100000 * SPIN_INSTRUCTIONS : 1);
	EXPECT_FALSE(may_read());
	kill(child, SIGKILL);
	fate_of(child);
	EXPECT_TRUE(sets_drop_to(0));
	EXPECT_GE(read_by_descriptor(fd), total);
}

#ifdef __arm__
static int leaves_a_spy(void)
{
	struct rawpmu_set *set;

	if (start_set(&set, "cycles", 0))
		return 99;
	asm volatile("mcr p15, 0, %0, c9, c12, 5; isb" : : "r"(2));
	asm volatile("mcr p15, 0, %0, c9, c13, 1" : : "r"(0x11));
	asm volatile("mcr p15, 0, %0, c9, c12, 1" : : "r"(1 << 2));
	usleep(10000);
	return rawpmu_bare_read(2) != 0;
}

TEST_F(task, a_holder_on_armv7_cannot_leave_a_counter_watching_others)
{
	NEED("armv7");
	ASSERT_TRUE(pin(0));
	EXPECT_EQ(0, IN_CHILD(leaves_a_spy()));
}
#endif

TEST_HARNESS_MAIN
