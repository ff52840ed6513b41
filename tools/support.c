// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

void *must(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *room_for(void *array, size_t count, size_t size)
{
	if (array && count & (count - 1))
		return array;
	return must(reallocarray(array, count ? 2 * count : 1, size));
}

unsigned int line_shift(void)
{
	FILE *file = fopen("/sys/devices/system/cpu/cpu0/cache/index0/coherency_line_size", "re");
	char text[16] = "";
	unsigned long size;

	if (file) {
		if (!fgets(text, sizeof(text), file))
			text[0] = '\0';
		fclose(file);
	}
	size = strtoul(text, NULL, 10);
	return __builtin_ctzl(size ? size : 64);
}

const char *format_size(char text[static 24], unsigned int shift)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };

	snprintf(text, 24, "%u %s", 1U << shift % 10, units[shift / 10]);
	return text;
}

FILE *emptied(FILE *file)
{
	/* Pipes and devices have nothing to empty. */
	if (file != stdout && ftruncate(fileno(file), 0) && errno != EINVAL)
		err(EXIT_FAILURE, "cannot empty an output file");
	return file;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
