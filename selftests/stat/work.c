// SPDX-License-Identifier: GPL-2.0-only
/*
 * work [-w FIFO] MILLIONS [CHILDREN]: runs that many million instructions, and has each child do
 * so too. With -w it first waits for a writer to the FIFO.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

int main(int argc, char **argv)
{
	long children;

	if (argc > 3 && !strcmp(argv[1], "-w")) {
		close(open(argv[2], O_RDONLY));
		argc -= 2;
		argv += 2;
	}
	if (argc < 2)
		return 2;
	children = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	while (children-- > 0 && fork() > 0)
		wait(NULL);
	spin((unsigned long)(strtod(argv[1], NULL) * 1e6) / SPIN_INSTRUCTIONS);
	return 0;
}
