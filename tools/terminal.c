// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "terminal.h"

#define ERASE_LINE "\033[K"

static bool takes_escapes(int fd)
{
	return isatty(fd) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

void put_coloured(enum colour colour, const char *text, int width)
{
	if (colour && takes_escapes(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: ""))
		printf("\033[%dm%-*s\033[m", colour, width, text);
	else
		printf("%-*s", width, text);
}

void show_progress(const char *what, unsigned long done, unsigned long total)
{
	if (takes_escapes(STDERR_FILENO))
		fprintf(stderr, ERASE_LINE "%s %lu of %lu\r", what, done, total);
}

void clear_progress(void)
{
	if (takes_escapes(STDERR_FILENO))
		fputs(ERASE_LINE, stderr);
}
