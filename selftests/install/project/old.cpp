// SPDX-License-Identifier: GPL-2.0-only
/* A C++ program for jevents, which links with something from each header. */
#define EVENT_MACROS
#include <interrupts.h>
#include <jevents.h>
#include <jsession.h>
#include <measure.h>
#include <perf-iter.h>
#include <perf-record.h>
#include <rdpmc.h>

int main(int argc, char **)
{
	static measure group[N_COUNTER] = { E(0xc0), ETO0(0xc4) };
	perf_event_attr attr;
	rdpmc_ctx ctx;

	if (argc > 1) {
		measure_group_init(group, "never");
		rdpmc_open(0, &ctx);
	}
	free_eventlist(alloc_eventlist());
	return resolve_event("r11", &attr) || attr.config != 0x11 || get_interrupts() ||
	       !perf_mmap_size(0);
}
