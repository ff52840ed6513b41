// SPDX-License-Identifier: GPL-2.0-only
/* subject LOOP...: runs each loop, "loads" or "branches", in a region of that name. */
#include <rawpmu/region.h>
#include <string.h>

#include "spin.h"

#define TURNS 20000000

static void load(unsigned long turns)
{
#ifdef __x86_64__
	asm volatile("1: mov (%%rsp), %%rax; dec %0; jnz 1b" : "+r"(turns) : : "rax", "cc");
#else
	spin(turns);
#endif
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "loads")) {
			RAWPMU_BEGIN("loads");
			load(TURNS);
			RAWPMU_END("loads");
		} else {
			RAWPMU_BEGIN("branches");
			spin(TURNS);
			RAWPMU_END("branches");
		}
	}
	return 0;
}
