/* SPDX-License-Identifier: MIT */
/*
 * Which task had a CPU at some past time. SPE's records do not say, and one stretch of them can
 * cover several tasks: perf leaves an event running across a switch between a task and its forks.
 */
#ifndef RP_SAMPLE_SWITCHES_H
#define RP_SAMPLE_SWITCHES_H

#include <rawpmu/sample.h>
#include <stdbool.h>

#define RP_MAX_SWITCHES 8192

/* A queue of the times at which tasks left the CPU, oldest first. */
struct rp_switches {
	uint32_t first, count;
	uint64_t forgotten_until; /* the time of the last one that did not fit */
	struct rp_switch {
		uint64_t time;
		uint32_t pid, tid;
	} queue[RP_MAX_SWITCHES];
};

/* Takes a PERF_RECORD_SWITCH or PERF_RECORD_SWITCH_CPU_WIDE. */
void rp_switches_note(struct rp_switches *switches, const struct rawpmu_record *record);

/*
 * Gives @sample the task that was the next to leave after its time. If none has left since, the
 * sample keeps its own. Samples must come in order. Returns false if the task is not known.
 */
bool rp_switches_find_task(struct rp_switches *switches, struct rawpmu_record *sample);

#endif
