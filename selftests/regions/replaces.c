// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program that has its own allocator, with a lock that it holds across fork(), and its own of some
 * other functions. A hook that called any of them there would hang, or be seen.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int is_watching;

#define PLAIN __attribute__((no_instrument_function))

void *malloc(size_t size)
{
	static _Alignas(16) char heap[16 << 20];
	static size_t used;
	size_t *block;

	pthread_mutex_lock(&lock);
	block = (size_t *)(heap + used);
	used += (size + 31) & ~15UL;
	pthread_mutex_unlock(&lock);
	*block = size;
	return block + 2;
}

void free(void *memory)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
}

void *calloc(size_t count, size_t size)
{
	return malloc(count * size);
}

void *realloc(void *memory, size_t size)
{
	size_t old = memory ? ((size_t *)memory)[-2] : 0;

	return memcpy(malloc(size), memory ?: "", old < size ? old : size);
}

PLAIN ssize_t read(int fd, void *buffer, size_t size)
{
	if (is_watching)
		abort();
	return syscall(SYS_read, fd, buffer, size);
}

PLAIN int close(int fd)
{
	if (is_watching)
		abort();
	return (int)syscall(SYS_close, fd);
}

static __attribute__((noinline)) void take(void)
{
	pthread_mutex_lock(&lock);
}

static __attribute__((noinline)) void give(void)
{
	pthread_mutex_unlock(&lock);
}

/* Its first hook comes with the lock held. */
PLAIN static void *start_under_lock(void *unused)
{
	pthread_mutex_lock(&lock);
	give();
	return NULL;
}

int main(void)
{
	pthread_t thread;
	int status;

	is_watching = 1;
	pthread_atfork(take, give, give);
	pthread_create(&thread, NULL, start_under_lock, NULL);
	pthread_join(thread, NULL);
	alarm(20);
	if (!fork())
		_exit(0);
	wait(&status);
	return status != 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
