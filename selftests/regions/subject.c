// SPDX-License-Identifier: GPL-2.0-only
/* subject SCENE [NUMBER]: marks regions of known work, well or badly. */
#include <errno.h>
#include <pthread.h>
#include <rawpmu/region.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"
#include "util/macros.h"

static const char *program;
static unsigned long number;

#define WORK(instructions) spin((instructions) / SPIN_INSTRUCTIONS)
#define REGION(name, instructions)  \
	do {                        \
		RAWPMU_BEGIN(name); \
		WORK(instructions); \
		RAWPMU_END(name);   \
	} while (0)

static void nested(void)
{
	RAWPMU_BEGIN("outer");
	WORK(1000000);
	for (int i = 0; i < 100; i++) {
		REGION("small", 10000);
		RAWPMU_BEGIN("middle");
		WORK(20000);
		REGION("inner", 30000 + 100 * i);
		RAWPMU_END("middle");
	}
	RAWPMU_END("outer");
}

/* The markers far outweigh the work, so any error in their cost would show. */
static void dense(void)
{
	RAWPMU_BEGIN("outer");
	WORK(10000000);
	for (int i = 0; i < 1000; i++)
		REGION("tiny", 2);
	RAWPMU_END("outer");
}

static void by_text(void)
{
	char name[16];

	RAWPMU_BEGIN("outer");
	for (int i = 0; i < 100; i++) {
		strcpy(name, i % 2 ? "odd" : "even");
		REGION(name, 100000);
	}
	RAWPMU_END(strcpy(name, "outer"));
}

static void sleeps(void)
{
	usleep(1);
	RAWPMU_BEGIN("outer");
	for (int i = 0; i < 20; i++) {
		RAWPMU_BEGIN("sleepy");
		WORK(500000);
		usleep(1000);
		WORK(500000);
		RAWPMU_END("sleepy");
	}
	RAWPMU_END("outer");
}

static void recurse(unsigned long depth)
{
	RAWPMU_BEGIN("r");
	WORK(100000);
	if (depth > 1)
		recurse(depth - 1);
	RAWPMU_END("r");
}

static void recursion(void)
{
	recurse(number);
	REGION("after", 100000);
}

static void *work_in_thread(void *name)
{
	prctl(PR_SET_NAME, name);
	REGION("work", 1000000);
	return NULL;
}

static void threads(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, work_in_thread, "first");
	pthread_create(&second, NULL, work_in_thread, "second");
	pthread_join(first, NULL);
	pthread_join(second, NULL);
}

static void once(void)
{
	REGION("once", 1000000);
}

static void children(void)
{
	RAWPMU_BEGIN("parent");
	if (!fork()) {
		REGION("forked", 1000000);
		RAWPMU_END("parent");
		_exit(0);
	}
	/* This child runs none of pthread_atfork()'s handlers. */
	if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) {
		REGION("cloned", 1000000);
		_exit(0);
	}
	if (!fork()) {
		for (int fd = 3; fd < 256; fd++)
			close(fd);
		execl(program, program, "once", NULL);
	}
	while (wait(NULL) > 0)
		;
	RAWPMU_END("parent");
}

static void dies(void)
{
	REGION("finished", 1000000);
	RAWPMU_BEGIN("open");
	REGION("inside", 1000000);
	signal((int)number, SIG_DFL);
	raise((int)number);
}

static void stray_end(void)
{
	RAWPMU_BEGIN("outer");
	REGION("good", 1000000);
	RAWPMU_END("stray");
	RAWPMU_END("outer");
}

static void jump(void)
{
	static jmp_buf landing;

	RAWPMU_BEGIN("outer");
	if (!setjmp(landing)) {
		RAWPMU_BEGIN("jumped");
		REGION("finished", 1000000);
		longjmp(landing, 1);
	}
	RAWPMU_END("outer");
	REGION("after", 1000000);
}

static void *exit_inside(void *unused)
{
	RAWPMU_BEGIN("left");
	REGION("finished", 1000000);
	return NULL;
}

static void thread_exit(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exit_inside, NULL);
	pthread_join(thread, NULL);
	REGION("after", 1000000);
}

static void jump_from_the_depths(void)
{
	RAWPMU_BEGIN("outer");
	for (int i = 0; i < 1000; i++)
		RAWPMU_BEGIN("r");
	RAWPMU_END("outer");
	REGION("after", 1000000);
}

static void many_names(void)
{
	char name[32];

	for (unsigned long i = 0; i < number; i++) {
		snprintf(name, sizeof(name), "n%lu", i);
		REGION(name, 2);
	}
}

#define THREE_LEAVES(prefix)           \
	do {                           \
		REGION(prefix "1", 2); \
		REGION(prefix "2", 2); \
		REGION(prefix "3", 2); \
	} while (0)

static void *visit_10000_paths(void *unused)
{
	for (unsigned long round = 0; round < number; round++) {
		for (int i = 0; i < 1000; i++) {
			char name[32];

			snprintf(name, sizeof(name), "stage %d", i);
			RAWPMU_BEGIN(name);
			THREE_LEAVES("a");
			THREE_LEAVES("b");
			THREE_LEAVES("c");
			RAWPMU_END(name);
		}
	}
	return NULL;
}

static void crowd(void)
{
	pthread_t all[8];

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		pthread_create(&all[i], NULL, visit_10000_paths, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		pthread_join(all[i], NULL);
}

static void odd_names(void)
{
	static const char *const names[] = {
		"a;b", "<script>&\"'", "=1+1", "x,\"y\"\nz", "\033[31m", "caf\xc3\xa9", "\xff", "",
	};

	RAWPMU_BEGIN("a");
	REGION("b", 2000000);
	RAWPMU_END("a");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		REGION(names[i], 2000000);
}

static void ticks(void)
{
	RAWPMU_BEGIN("outer");
	for (int i = 0; i < 30; i++) {
		REGION("tick", 100000);
		usleep(20000);
	}
	RAWPMU_END("outer");
}

static volatile sig_atomic_t handled;

static void mark_in_handler(int signal)
{
	REGION("handler", 2);
	handled++;
}

/* Prints how many calls it made. */
static void signals(void)
{
	unsigned long calls = 1;

	REGION("busy", 2);
	signal(SIGALRM, mark_in_handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 499 }, { 0, 499 } }, NULL);
	for (; handled < 500; calls++)
		REGION("busy", 2);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	printf("%lu\n", calls);
}

static void keeps_errno(void)
{
	errno = EDOM;
	REGION("first", 2);
	REGION(program, 2);
	exit(errno != EDOM);
}

/* Has pmu_meddler.ko rewrite the registers, and dies before any last check. */
static void meddled(void)
{
	FILE *deed = fopen("/sys/module/pmu_meddler/parameters/zap", "w");

	REGION("before", 1000000);
	fputs("1", deed);
	fclose(deed);
	usleep(1000);
	REGION("after", 1000000);
	raise(SIGKILL);
}

#define SCENE(name)         \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		SCENE(nested),	   SCENE(dense),
		SCENE(by_text),	   SCENE(sleeps),
		SCENE(recursion),  SCENE(threads),
		SCENE(once),	   SCENE(children),
		SCENE(dies),	   SCENE(stray_end),
		SCENE(jump),	   SCENE(thread_exit),
		SCENE(many_names), SCENE(crowd),
		SCENE(odd_names),  SCENE(ticks),
		SCENE(signals),	   SCENE(keeps_errno),
		SCENE(meddled),	   SCENE(jump_from_the_depths),
	};

	program = argv[0];
	if (argc > 2)
		number = strtoul(argv[2], NULL, 10);
	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		if (argc > 1 && !strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}
