// SPDX-License-Identifier: MIT
/*
 * Read a counter with the bare instruction, and no library. First:
 *
 *	sudo rawpmu access all
 *	sudo rawpmu program -e instructions
 *
 * and pass the register that the second command prints.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <inttypes.h>
#include <rawpmu/bare.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	uint32_t reg, before, after;
	cpu_set_t here;

	if (argc != 2)
		errx(2, "give the register that 'rawpmu program' printed");
	reg = strtoul(argv[1], NULL, 0);

	/* Each CPU has counters of its own. */
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	if (sched_setaffinity(0, sizeof(here), &here))
		err(1, "cannot stay on one CPU");

	/* The low 32 bits give a right difference on every counter, even across a wrap. */
	before = rawpmu_bare_read(reg);
	for (int i = 0; i < 1000; i++)
		__asm__ __volatile__("");
	after = rawpmu_bare_read(reg);

	printf("%" PRIu32 " events in 1000 turns of a loop\n", after - before);
	return 0;
}
