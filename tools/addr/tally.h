/* SPDX-License-Identifier: MIT */
/* Samples counted by address, and perhaps by time, in bounded memory. */
#ifndef TOOLS_ADDR_TALLY_H
#define TOOLS_ADDR_TALLY_H

#include "sampling/queue.h"
#include "symbols/locate.h"

enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_MEMORY,
	NR_LEVELS
};

/* What is at an address. Each name is interned, and may be NULL. */
struct place {
	const char *mapping, *symbol, *buffer;
	uint64_t start; /* of the buffer, or else of the symbol */
};

/* How far @address is into the buffer or symbol; 0 if it was rounded down to before the start. */
static inline uint64_t place_offset(const struct place *place, uint64_t address)
{
	if (address < place->start)
		return 0;
	return address - place->start;
}

/* The samples of one place in one stretch of addresses. */
struct row {
	uint64_t address, time; /* of its first sample */
	uint32_t pid; /* 0 for the kernel's addresses, which all processes share */
	uint32_t arrival; /* breaks ties between equal times */
	uint64_t samples, stores;
	uint64_t latency, timed; /* the sum of the latencies, and how many samples had one */
	uint32_t levels[NR_LEVELS];
	struct place place;
};

/* A tally that is full merges its rows into wider ones, so it never drops a sample. */
struct tally {
	struct row *rows;
	uint32_t *index; /* open addressing; a row's position plus one */
	uint32_t nr_rows, capacity, max_rows;
	uint32_t max_columns; /* 0 to ignore time */
	unsigned int shift, time_shift; /* a row is 2^shift bytes by 2^time_shift nanoseconds */
	uint64_t samples, earliest, latest;
	bool has_data_sources; /* so that stores, latencies and levels mean something */
};

static inline uint64_t row_start(const struct tally *tally, const struct row *row)
{
	return row->address >> tally->shift << tally->shift;
}

/* A row of one sample, which is of @address at @location. */
struct row row_of_sample(const struct sample *sample, uint64_t address,
			 const struct location *location);
void row_merge(struct row *into, const struct row *row);

/* @max_rows is a power of two, and at least four times @max_columns. */
void tally_init(struct tally *tally, unsigned int shift, uint32_t max_rows, uint32_t max_columns);
void tally_add(struct tally *tally, struct row row);

/* Counts a row's sample in the totals alone. */
void tally_count(struct tally *tally, const struct row *row);

void tally_free(struct tally *tally);

enum order {
	BY_SAMPLES,
	BY_TIME,
	BY_ADDRESS,
	BY_PLACE /* each buffer's or mapping's rows together, by address */
};

/* Nothing can be added afterwards. */
void tally_sort(struct tally *tally, enum order order);

#endif
