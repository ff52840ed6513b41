// SPDX-License-Identifier: GPL-2.0-only
/*
 * calls MILLIONS [NAME]: does that many turns of a loop, in known shares:
 *
 *	main;outer;heavy	50%
 *	main;outer;inner;light	30%
 *	main;light		20%
 *
 * With a NAME, a thread of that name does three times as many again, in light().
 */
#include <pthread.h>
#include <stdlib.h>

#define FUNCTION static __attribute__((noinline, noclone, no_icf))
#define SLICES 50

/* Keeps the call before it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

static unsigned long slice;

static inline __attribute__((always_inline)) void multiply(unsigned long turns)
{
	unsigned long product = 3;

	while (turns--) {
		product *= product;
		__asm__ volatile("" : "+r"(product));
	}
}

FUNCTION void heavy(unsigned long turns)
{
	multiply(turns);
}

FUNCTION void light(unsigned long turns)
{
	multiply(turns);
}

FUNCTION void inner(void)
{
	light(3 * slice);
	NO_TAIL_CALL();
}

FUNCTION void outer(void)
{
	heavy(5 * slice);
	inner();
	NO_TAIL_CALL();
}

FUNCTION void *helper(void *name)
{
	pthread_setname_np(pthread_self(), name);
	light(30 * slice * SLICES);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	slice = strtoul(argv[1], NULL, 10) * (1000000 / 10 / SLICES);
	if (argc > 2)
		pthread_create(&thread, NULL, helper, argv[2]);
	for (int i = 0; i < SLICES; i++) {
		outer();
		light(2 * slice);
	}
	if (argc > 2)
		pthread_join(thread, NULL);
	return 0;
}
