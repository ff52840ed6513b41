// SPDX-License-Identifier: GPL-2.0-only
/* Encodes its arguments by libpfm4, and prints only those that it does not know. */
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	if (pfm_initialize())
		return 1;
	for (int i = 1; i < argc; i++) {
		struct perf_event_attr attr = { .size = sizeof(attr) };

		if (pfm_get_perf_event_encoding(argv[i], PFM_PLM0 | PFM_PLM3, &attr, NULL, NULL))
			puts(argv[i]);
	}
	return 0;
}
