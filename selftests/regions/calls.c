// SPDX-License-Identifier: GPL-2.0-only
/* calls SCENE: instrumented functions that do known work. */
#include <rawpmu/region.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "spin.h"

#define WORK(instructions) spin((instructions) / SPIN_INSTRUCTIONS)
#define FUNCTION static __attribute__((noinline)) void

static jmp_buf landing;

FUNCTION leaf(void)
{
	WORK(50000);
}

static inline __attribute__((always_inline)) void inlined(void)
{
	WORK(100000);
}

FUNCTION branch(void)
{
	WORK(200000);
	leaf();
	inlined();
	leaf();
}

FUNCTION tree(void)
{
	for (int i = 0; i < 20; i++)
		branch();
	leaf();
}

FUNCTION marked(void)
{
	RAWPMU_BEGIN("stage");
	for (int i = 0; i < 100; i++)
		leaf();
	RAWPMU_END("stage");
}

FUNCTION jumper(void)
{
	longjmp(landing, 1);
}

FUNCTION doomed(void)
{
	leaf();
	jumper();
}

FUNCTION jumps(void)
{
	static int round;

	for (round = 0; round < 1000; round++)
		if (!setjmp(landing))
			doomed();
	branch();
}

/* The call that sets the landing returns, and the three inside it do not. */
FUNCTION descend(int depth)
{
	if (!depth && setjmp(landing))
		return;
	if (depth == 3)
		longjmp(landing, 1);
	descend(depth + 1);
}

FUNCTION quits(void)
{
	leaf();
	exit(0);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "tree"))
		tree();
	if (!strcmp(argv[1], "marked"))
		marked();
	if (!strcmp(argv[1], "jumps"))
		jumps();
	if (!strcmp(argv[1], "descend"))
		descend(0);
	if (!strcmp(argv[1], "quits"))
		quits();
	return 0;
}
