// SPDX-License-Identifier: GPL-2.0-only
/*
 * Instructions to take one sample from a ring and add up its address, the caller's loop included.
 * The guest's clock advances a nanosecond for each instruction. Only rawpmu's sampler decodes the
 * other fields; with the other readers that is left to the caller.
 */
#include <err.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <rawpmu/sample.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "perf-iter.h"

#define SAMPLES 4000
#define ROUNDS 6
#define RING_SHIFT 7
#define BUDGET 60

#define ADDRESS_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define MEMORY_FIELDS (ADDRESS_FIELDS | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)
#define ADDRESS_WORD 3

static volatile uint64_t sink;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

/* @drain gives how many samples it took. The ring wraps in the course of the rounds. */
static double least_cost(unsigned int (*drain)(void *reader), void *reader)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double least = 1e9;

	for (int round = 0; round < ROUNDS; round++) {
		unsigned int samples;
		uint64_t start;
		double cost;

		for (int i = 0; i < SAMPLES; i++) {
			*(volatile char *)memory = 1;
			madvise(memory, page, MADV_DONTNEED);
		}
		start = now();
		samples = drain(reader);
		cost = (double)(now() - start) / samples;
		if (samples < SAMPLES)
			errx(1, "only %u of %d samples came", samples, SAMPLES);
		least = cost < least ? cost : least;
	}
	munmap(memory, page);
	return least;
}

static unsigned int drain_sampler(void *sampler)
{
	const struct rawpmu_record *record;
	unsigned int samples = 0;
	uint64_t sum = 0;

	while (rawpmu_sampler_next(sampler, &record) > 0) {
		if (record->type == PERF_RECORD_SAMPLE) {
			sum += record->address;
			samples++;
		}
	}
	sink = sum;
	return samples;
}

static double sampler_cost(struct perf_event_attr attr)
{
	struct rawpmu_sampler *sampler;
	double cost;

	if (rawpmu_sampler_open(&sampler, &attr, NULL) || rawpmu_sampler_start(sampler))
		errx(1, "%s", rawpmu_last_error());
	cost = least_cost(drain_sampler, sampler);
	rawpmu_sampler_close(sampler);
	return cost;
}

static unsigned int drain_iterator(void *pfd)
{
	unsigned int samples = 0;
	uint64_t sum = 0, scratch[16];
	struct perf_iter iter;

	perf_iter_init(&iter, pfd);
	while (!perf_iter_finished(&iter)) {
		struct perf_event_header *header = perf_buffer_read(&iter, scratch,
								    sizeof(scratch));

		if (header && header->type == PERF_RECORD_SAMPLE) {
			sum += perf_hdr_payload(header)[ADDRESS_WORD];
			samples++;
		}
	}
	perf_iter_continue(&iter);
	sink = sum;
	return samples;
}

static double iterator_cost(struct perf_event_attr attr)
{
	struct perf_fd pfd;
	double cost;

	if (perf_fd_open(&pfd, &attr, RING_SHIFT) || perf_enable(&pfd))
		err(1, "perf_fd_open");
	cost = least_cost(drain_iterator, &pfd);
	perf_fd_close(&pfd);
	return cost;
}

/* As libperf's guide to sampling does it. */
static unsigned int drain_libperf(void *map)
{
	unsigned int samples = 0;
	union perf_event *event;
	uint64_t sum = 0;

	if (perf_mmap__read_init(map) < 0)
		return 0;
	while ((event = perf_mmap__read_event(map))) {
		if (event->header.type == PERF_RECORD_SAMPLE) {
			sum += event->sample.array[ADDRESS_WORD];
			samples++;
		}
		perf_mmap__consume(map);
	}
	perf_mmap__read_done(map);
	sink = sum;
	return samples;
}

static double libperf_cost(struct perf_event_attr attr)
{
	struct perf_thread_map *threads = perf_thread_map__new_dummy();
	struct perf_evlist *list = perf_evlist__new();
	double cost;

	perf_thread_map__set_pid(threads, 0, 0);
	perf_evlist__add(list, perf_evsel__new(&attr));
	perf_evlist__set_maps(list, perf_cpu_map__new_any_cpu(), threads);
	if (perf_evlist__open(list) || perf_evlist__mmap(list, 1 << RING_SHIFT))
		errx(1, "libperf cannot sample");
	perf_evlist__enable(list);
	cost = least_cost(drain_libperf, perf_evlist__next_mmap(list, NULL, false));
	perf_evlist__delete(list);
	return cost;
}

static void row(const char *name, double (*cost)(struct perf_event_attr attr), double budget)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = ADDRESS_FIELDS,
		.disabled = 1,
	};
	double four = cost(attr), six;

	attr.sample_type = MEMORY_FIELDS;
	six = cost(attr);
	printf("%-36s %9.1f %9.1f\n", name, four, six);
	if (budget && six > budget)
		errx(1, "that is over the budget of %.0f", budget);
}

int main(void)
{
	libperf_init(NULL);
	printf("%-36s %9s %9s\n", "Instructions for a sample (emulated)", "4 fields", "6 fields");
	row("rawpmu_sampler_next, decoded", sampler_cost, BUDGET);
	row("rawpmu's perf_buffer_read, raw", iterator_cost, 0);
	row("libperf, raw", libperf_cost, 0);
	return 0;
}
