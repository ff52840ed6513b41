// SPDX-License-Identifier: GPL-2.0-only
/* Does work of a known size, in the caller or in a process that takes orders. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "scenario.h"
#include "spin.h"

/* Each lives for much less than a turn on the counters. */
#define NR_THREADS 20

static void *do_share(void *shares)
{
	size_t pages = UNIT_FAULTS / (uintptr_t)shares, page_size = getpagesize();
	char *memory = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, pages * page_size, MADV_NOHUGEPAGE);
	for (size_t page = 0; page < pages; page++)
		memory[page * page_size] = 1;
	munmap(memory, pages * page_size);
	spin(UNIT_INSTRUCTIONS / SPIN_INSTRUCTIONS / (uintptr_t)shares);
	return NULL;
}

static bool work(void)
{
	return !do_share((void *)1);
}

static bool work_in_threads(void)
{
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, do_share, (void *)NR_THREADS) ||
		    pthread_join(thread, NULL))
			return false;
	}
	return true;
}

static bool obey(enum order order)
{
	switch (order) {
	case WORK:
		return work();
	case WORK_IN_THREADS:
		return work_in_threads();
	case WORK_IN_CHILD:
		return !IN_CHILD(!work());
	case RUN_EXEC:
		return !execl("/proc/self/exe", "worker", "--serve", NULL);
	case RUN_PRIVILEGED:
		return !execl(PRIVILEGED_WORKER, "worker", "--serve", NULL);
	case QUIT:
		_exit(0);
	default:
		return pin(order == MOVE_TO_CPU_1);
	}
}

int serve(void)
{
	char order = 0;

	/* The first answer is for the fork or the exec that led here. */
	while (write(STDIN_FILENO, &order, 1) == 1 && read(STDIN_FILENO, &order, 1) == 1)
		if (!obey(order))
			return 1;
	return 0;
}

static bool await_answer(const struct worker *worker)
{
	char answer;

	return read(worker->socket, &answer, 1) == 1;
}

bool start_worker(struct worker *worker)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	worker->socket = ends[0];
	worker->pid = fork();
	if (!worker->pid) {
		dup2(ends[1], STDIN_FILENO);
		close(ends[0]);
		_exit(serve());
	}
	close(ends[1]);
	return worker->pid > 0 && await_answer(worker);
}

bool give_order(struct worker *worker, enum order order)
{
	char byte = (char)order;

	if (!worker->pid)
		return obey(order);
	if (write(worker->socket, &byte, 1) != 1)
		return false;
	return order == QUIT ? !fate_of(worker->pid) : await_answer(worker);
}
