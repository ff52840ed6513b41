/* SPDX-License-Identifier: MIT */
/* Small things that the parts of "rawpmu addr" share. */
#ifndef TOOLS_ADDR_SUPPORT_H
#define TOOLS_ADDR_SUPPORT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Exits if an allocation has failed. */
void *must(void *memory) __attribute__((returns_nonnull));

/* Makes room for element @count of an array that only this function has ever grown. */
void *room_for(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* The binary logarithm of a cache line's size. */
unsigned int line_shift(void);

/* Turns control characters, and bytes that are not UTF-8, into '?'. Returns @text. */
char *make_printable(char *text);

/* Writes "64 B" or "2 MiB". Returns @text. */
const char *format_size(char text[static 24], unsigned int shift);

/* Discards what a file that is open for appending held. Returns @file. */
FILE *emptied(FILE *file);

#endif
