// SPDX-License-Identifier: GPL-2.0-only
/*
 * touch STEP...: takes each step in turn. A number touches that many new pages, "fork" leaves the
 * rest to a child, and "enable" or "disable" goes to descriptor 8 and awaits its answer on 9.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void touch(long pages)
{
	long size = getpagesize();
	volatile char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		memory[i * size] = 1;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		long pages = strtol(argv[i], NULL, 10);
		char answer[16];

		if (pages) {
			touch(pages);
		} else if (strcmp(argv[i], "fork")) {
			dprintf(8, "%s\n", argv[i]);
			if (read(9, answer, sizeof(answer)) < 3 || strncmp(answer, "ack", 3))
				return EXIT_FAILURE;
		} else if (fork()) {
			return wait(NULL) < 0;
		}
	}
	return EXIT_SUCCESS;
}
