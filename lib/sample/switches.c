// SPDX-License-Identifier: MIT
/* Keeps a CPU's context switches until the samples between them have been read. */
#include "sample/switches.h"

#define REAPED UINT32_MAX /* the pid of a task that leaves the CPU after it was released */

static void drop_first(struct rp_switches *switches)
{
	switches->first = (switches->first + 1) % RP_MAX_SWITCHES;
	switches->count--;
}

void rp_switches_note(struct rp_switches *switches, const struct rawpmu_record *record)
{
	uint32_t last;

	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		return;
	if (switches->count == RP_MAX_SWITCHES) {
		switches->forgotten_until = switches->queue[switches->first].time;
		drop_first(switches);
	}
	last = (switches->first + switches->count++) % RP_MAX_SWITCHES;
	switches->queue[last] = (struct rp_switch){ record->time, record->pid, record->tid };
}

bool rp_switches_find_task(struct rp_switches *switches, struct rawpmu_record *sample)
{
	if (sample->time <= switches->forgotten_until)
		return false;
	while (switches->count && switches->queue[switches->first].time < sample->time)
		drop_first(switches);
	if (switches->count) {
		sample->pid = switches->queue[switches->first].pid;
		sample->tid = switches->queue[switches->first].tid;
	}
	return sample->pid != REAPED;
}
