/* SPDX-License-Identifier: MIT */
#ifndef RP_BASE_UTIL_H
#define RP_BASE_UTIL_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT64(n) (UINT64_C(1) << (n))

/* musl lacks it. */
#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                            \
	({                                                  \
		long rp_result_;                            \
		do                                          \
			rp_result_ = (call);                \
		while (rp_result_ == -1 && errno == EINTR); \
		rp_result_;                                 \
	})
#endif

/* Copies in a caller's size-prefixed struct, or zeroes for NULL. Refuses a non-zero tail. */
int rp_struct_in(void *ours, size_t our_size, const void *theirs);

/* Fills as much of a caller's size-prefixed struct as it has room for, keeping its size. */
int rp_struct_out(void *theirs, const void *ours, size_t our_size);

/* Reads the first line of a small file, as in sysfs. Gives -errno without recording an error. */
int rp_read_line(const char *path, char *line, size_t size);

/* The number in such a file, or @absent. */
long rp_read_number(const char *path, long absent);

/* Parses "0,2-5". */
int rp_parse_cpus(const char *list, cpu_set_t *cpus);

#endif
