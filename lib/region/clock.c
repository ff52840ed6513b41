// SPDX-License-Identifier: MIT
/* A thread's counters, as clocks that can be stopped, and their quality. */
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "count/arch.h"
#include "count/handle.h"
#include "count/perf-pages.h"
#include "region/recorder.h"

/* Far from 0, which in a node means that no call is under way. */
#define CLOCK_START (UINT64_C(1) << 62)

static void publish(struct rp_recording *recording, size_t event, uint32_t quality,
		    const char *reason)
{
	struct rp_tree_event *shared = &recording->tree->events[event];
	struct rp_clock *clock = &recording->clocks[event];

	if (reason && reason != clock->reason) {
		shared->reason = rp_shared_copy(recording, reason,
						strnlen(reason, RP_REGIONS_MAX_NAME));
		clock->reason = reason;
	}
	rp_barrier();
	shared->quality = quality;
}

static void refresh_quality(struct rp_recording *recording, size_t event)
{
	struct rawpmu_count count = { .size = sizeof(count) };

	if (rawpmu_get_count(recording->set, event, &count))
		publish(recording, event, RAWPMU_PARTIAL, rawpmu_last_error());
	else if (count.quality == RAWPMU_SCALED)
		publish(recording, event, RAWPMU_PARTIAL,
			"something else had its counter for part of the time, and a region is never scaled; stop perf's other users");
	else if (count.quality == RAWPMU_EXACT && recording->has_wrong_costs)
		publish(recording, event, RAWPMU_PARTIAL,
			"its thread reads the counters in another way than the first did, so its markers' cost is not known; try --backend direct");
	else
		publish(recording, event, count.quality, count.reason);
}

/* If the page changes meanwhile, so does its sequence word, and the clock is stale again. */
static void follow_page(struct rp_recording *recording, struct rp_clock *clock,
			const struct rp_evsel *evsel)
{
	const volatile struct rpmu_page_entry *entry = rp_page_entry_of(evsel);
	uint32_t index;

	clock->seen = entry->lock;
	index = entry->index;
	if (!index) {
		/* It is off its register, so there is nothing for a quick marker to read. */
		clock->seen--;
		return;
	}
	clock->reader = rp_current_reader(evsel->bare_reader, index);
	clock->offset = entry->offset;
}

/* Where markers read the whole set, one word tells them of a context switch. */
static void follow_switches(struct rp_recording *recording)
{
	struct rp_clock *clock = &recording->clocks[0];
	const volatile uint32_t *live;

	if (!recording->pages) {
		clock->seen = *clock->sequence;
		return;
	}
	live = rp_pages_sequence(recording->pages, &clock->seen);
	if (live)
		clock->sequence = live;
	else
		clock->seen = *clock->sequence - 1;
}

static void refresh(struct rp_recording *recording)
{
	prctl(PR_GET_NAME, recording->tree->name);
	recording->stale = false;
	if (!recording->set)
		return;
	for (size_t i = 0; i < recording->nr_events; i++)
		refresh_quality(recording, i);
	for (size_t i = 0; i < recording->nr_registers; i++)
		follow_page(recording, &recording->clocks[i], &recording->set->evsels[i]);
	if (!recording->nr_registers)
		follow_switches(recording);
}

static bool is_stale(const struct rp_recording *recording)
{
	const struct rp_clock *clocks = recording->clocks;

	if (recording->stale || recording->always_slow)
		return true;
	for (size_t i = 1; i < recording->nr_registers; i++)
		if (*clocks[i].sequence != clocks[i].seen)
			return true;
	return *clocks[0].sequence != clocks[0].seen;
}

static void read_counts(struct rp_recording *recording, uint64_t *counts)
{
	if (!recording->set)
		memset(counts, 0, recording->nr_events * sizeof(*counts));
	else if (rawpmu_read_all(recording->set, counts))
		recording->stale = true;
}

void rp_clocks_stop(struct rp_recording *recording)
{
	uint64_t counts[RP_REGIONS_MAX_EVENTS];

	read_counts(recording, counts);
	for (size_t i = 0; i < recording->nr_events; i++) {
		struct rp_clock *clock = &recording->clocks[i];

		clock->stopped = counts[i] - clock->offset + clock->base;
	}
	if (is_stale(recording))
		refresh(recording);
}

void rp_clocks_resume(struct rp_recording *recording)
{
	uint64_t counts[RP_REGIONS_MAX_EVENTS];

	read_counts(recording, counts);
	for (size_t i = 0; i < recording->nr_events; i++) {
		struct rp_clock *clock = &recording->clocks[i];

		clock->base = clock->stopped - counts[i] + clock->offset;
	}
}

static bool has_bare_read(const struct rp_evsel *evsel)
{
	if (!evsel->sequence)
		return false;
	return RP_PERF_READS_BARE || evsel->subset->backend == &rp_direct_backend;
}

/* A context switch changes every sequence word, so where markers read the whole set, any will do. */
static void choose_reads(struct rp_recording *recording)
{
	const struct rp_evsel *evsels = recording->set->evsels;
	bool all_bare = recording->nr_events <= RP_MAX_BARE_READS;

	for (size_t i = 0; i < recording->nr_events; i++) {
		if (!has_bare_read(&evsels[i]))
			all_bare = false;
		if (evsels[i].sequence)
			recording->clocks[0].sequence = evsels[i].sequence;
		else if (evsels[i].pages)
			recording->pages = evsels[i].pages;
		else if (evsels[i].subset && evsels[i].kind == RP_ON_CORE)
			recording->always_slow = true;
	}
	if (!all_bare)
		return;
	recording->nr_registers = recording->nr_events;
	if (recording->nr_events == 1 && evsels->subset->backend == &rp_direct_backend)
		recording->only_counter = evsels->counter;
	for (size_t i = 0; i < recording->nr_events; i++) {
		recording->clocks[i].sequence = evsels[i].sequence;
		recording->clocks[i].reader = evsels[i].bare_reader;
	}
}

/* Returns NULL, or why it failed. */
static const char *open_set(struct rp_recording *recording)
{
	const struct rp_regions_header *header = rp_shared_header();
	const struct rawpmu_options options = {
		.size = sizeof(options),
		.backend = *header->backend ? header->backend : NULL,
		.flags = RAWPMU_TOLERANT | RAWPMU_PERF_MODES,
	};

	if (rawpmu_open(&recording->set, header->events, &options))
		return rawpmu_last_error();
	/* The command that started us may be waiting for this CPU, to get to its own sleep. */
	if (rp_set_shares_cpu(recording->set))
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	if (rawpmu_start(recording->set))
		return rawpmu_last_error();
	if (rawpmu_size(recording->set) != recording->nr_events)
		return "the program's copy of rawpmu reads the list of events differently; build it again";
	return NULL;
}

void rp_clocks_open(struct rp_recording *recording)
{
	static const uint32_t constant_sequence;
	const char *failure = open_set(recording);

	recording->only_counter = -1;
	recording->clocks[0].sequence = &constant_sequence;
	for (size_t i = 0; i < recording->nr_events; i++) {
		recording->clocks[i].stopped = CLOCK_START;
		if (failure)
			publish(recording, i, RAWPMU_NOT_COUNTED, failure);
	}
	if (failure) {
		rawpmu_close(recording->set);
		recording->set = NULL;
	} else {
		choose_reads(recording);
	}
	refresh(recording);
}
