// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "terminal.h"

#define ERASE_LINE "\033[K"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define TO_RIGHT_EDGE "\033[999C"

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
	int length = snprintf(NULL, 0, "%s %lu of %lu", what, done, total);

	if (takes_escapes(STDERR_FILENO))
		fprintf(stderr, SAVE_CURSOR TO_RIGHT_EDGE "\033[%dD%s %lu of %lu" RESTORE_CURSOR,
			length, what, done, total);
	fflush(stderr);
}

void clear_progress(void)
{
	if (takes_escapes(STDERR_FILENO))
		fputs(ERASE_LINE, stderr);
	fflush(stderr);
}
