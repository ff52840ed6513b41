/* SPDX-License-Identifier: MIT */
/* The kernel's small files, and its clock. */
#ifndef RP_UTIL_SYSTEM_H
#define RP_UTIL_SYSTEM_H

#include <stddef.h>

/* Reads the first line of a small file, as in sysfs. Gives 0 or -errno. */
int rp_read_line(const char *path, char *line, size_t size);

/* The number in such a file, or @absent. */
long rp_read_number(const char *path, long absent);

/* Seconds on the monotonic clock. */
double rp_now(void);

#endif
