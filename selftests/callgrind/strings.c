// SPDX-License-Identifier: GPL-2.0-only
/* The C library chooses these by the CPU, so its own would count differently under Valgrind. */
#include <stddef.h>

#define PLAIN __attribute__((no_instrument_function))

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
PLAIN void *__wrap_memmove(void *to, const void *from, size_t size)
{
	const char *source = from;
	char *target = to;

	for (size_t i = 0; i < size; i++) {
		size_t at = target < source ? i : size - 1 - i;

		target[at] = source[at];
	}
	return to;
}

PLAIN void *__wrap_memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = ((const char *)from)[i];
	return to;
}

PLAIN void *__wrap_memset(void *to, int byte, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = (char)byte;
	return to;
}

PLAIN size_t __wrap_strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

PLAIN int __wrap_strncmp(const char *a, const char *b, size_t most)
{
	for (; most && *a && *a == *b; most--, a++, b++)
		;
	return most ? (unsigned char)*a - (unsigned char)*b : 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
