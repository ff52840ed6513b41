// SPDX-License-Identifier: GPL-2.0-only
/* Touches 12 pages of a named buffer and 5 of an array, and stores 77 times to a variable. */
#include <err.h>
#include <rawpmu/sample.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096

static volatile char table[5 * PAGE] __attribute__((aligned(PAGE)));
static volatile int counter __attribute__((aligned(8))) = 1;

int main(int argc, char **argv)
{
	char *grid = mmap(NULL, 12 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			  0);
	const char *verb = argc > 1 ? argv[1] : "";

	if (rawpmu_name_buffer(grid, 12 * PAGE, "grid"))
		errx(1, "%s", rawpmu_last_error());
	if (!strcmp(verb, "where"))
		printf("%p\n", (void *)&counter);
	if (!strcmp(verb, "wait")) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	memset(grid, 1, 12 * PAGE);
	for (size_t at = 0; at < sizeof(table); at += PAGE)
		table[at] = 1;
	for (int i = 0; i < 77; i++)
		counter++;
	return 0;
}
