// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <stdlib.h>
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

/* The length of the character at @text if a terminal and XML both take it as text, else 0. */
static size_t printable_length(const unsigned char *text)
{
	static const uint32_t least[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	uint32_t code = *text & (0xff >> length);

	if (*text < 0xc0)
		return *text >= ' ' && *text < 0x7f;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ||
	    code == 0xfffe || code == 0xffff)
		return 0;
	return length;
}

char *make_printable(char *text)
{
	for (char *at = text; *at;) {
		size_t length = printable_length((const unsigned char *)at);

		if (length)
			at += length;
		else
			*at++ = '?';
	}
	return text;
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
