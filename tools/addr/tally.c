// SPDX-License-Identifier: MIT
/* Counts samples in a hash table of rows, which grow wider when the table is full. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "support.h"
#include "symbols/kernel.h"
#include "tally.h"

#define FIRST_CAPACITY 256
#define MAX_SYMBOL_SHIFT 16 /* the largest page */
#define WHOLE_PROCESS_SHIFT 48

void tally_init(struct tally *tally, unsigned int shift, uint32_t max_rows, uint32_t max_columns)
{
	*tally = (struct tally){
		.shift = shift,
		.max_rows = max_rows,
		.max_columns = max_columns,
		.earliest = UINT64_MAX,
	};
	/* One column then holds all times. */
	if (!max_columns)
		tally->time_shift = 63;
}

void tally_free(struct tally *tally)
{
	free(tally->rows);
	free(tally->index);
}

static bool is_same_place(const struct place *a, const struct place *b)
{
	return a->symbol == b->symbol && a->buffer == b->buffer && a->mapping == b->mapping;
}

static uint32_t *find_slot(const struct tally *tally, const struct row *key)
{
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t address = key->address >> tally->shift, column = key->time >> tally->time_shift;
	uint64_t names = (uintptr_t)key->place.symbol + (uintptr_t)key->place.buffer;
	uint64_t hash = (address ^ (column + names) * golden ^ (uint64_t)key->pid << 40) * golden;
	uint32_t mask = 2 * tally->capacity - 1;

	for (uint32_t slot = (hash ^ hash >> 32) * golden >> 32;; slot++) {
		uint32_t *entry = &tally->index[slot & mask];
		const struct row *row;

		if (!*entry)
			return entry;
		row = &tally->rows[*entry - 1];
		if (row->address >> tally->shift == address && row->pid == key->pid &&
		    row->time >> tally->time_shift == column &&
		    is_same_place(&row->place, &key->place))
			return entry;
	}
}

void row_merge(struct row *into, const struct row *row)
{
	if (row->time < into->time) {
		into->time = row->time;
		into->address = row->address;
	}
	into->samples += row->samples;
	into->stores += row->stores;
	into->latency += row->latency;
	into->timed += row->timed;
	for (int level = 0; level < NR_LEVELS; level++)
		if (__builtin_add_overflow(into->levels[level], row->levels[level],
					   &into->levels[level]))
			into->levels[level] = UINT32_MAX;
}

/* Rows of different places never merge. So as they widen, places must lose their names. */
static void fit_to_width(const struct tally *tally, struct row *row)
{
	if (tally->shift > MAX_SYMBOL_SHIFT)
		row->place.symbol = NULL;
	if (tally->shift >= WHOLE_PROCESS_SHIFT) {
		row->pid = 0;
		row->place = (struct place){ 0 };
	}
}

static void insert(struct tally *tally, struct row *row)
{
	uint32_t *slot;

	fit_to_width(tally, row);
	slot = find_slot(tally, row);
	if (*slot) {
		row_merge(&tally->rows[*slot - 1], row);
		return;
	}
	row->arrival = tally->nr_rows;
	tally->rows[tally->nr_rows] = *row;
	*slot = ++tally->nr_rows;
}

/* In place: a row only ever moves towards the front. */
static void rebuild(struct tally *tally)
{
	uint32_t nr_rows = tally->nr_rows;

	free(tally->index);
	tally->index = xcalloc(2 * (size_t)tally->capacity, sizeof(*tally->index));
	tally->nr_rows = 0;
	for (uint32_t i = 0; i < nr_rows; i++) {
		struct row row = tally->rows[i];

		insert(tally, &row);
	}
}

static unsigned int wider(unsigned int shift)
{
	unsigned int line = line_shift(), page = __builtin_ctz(getpagesize());

	if (shift < line)
		return line;
	if (shift < page)
		return page;
	return shift + 1;
}

static void make_room(struct tally *tally)
{
	if (!tally->capacity || tally->capacity < tally->max_rows) {
		tally->capacity = MAX(2 * tally->capacity, FIRST_CAPACITY);
		tally->rows =
			check_alloc(reallocarray(tally->rows, tally->capacity, sizeof(struct row)));
		rebuild(tally);
		return;
	}
	while (tally->nr_rows == tally->capacity) {
		tally->shift = wider(tally->shift);
		rebuild(tally);
	}
}

static void cover_time(struct tally *tally, uint64_t time)
{
	unsigned int shift = tally->time_shift;

	if (time < tally->earliest)
		tally->earliest = time;
	if (time > tally->latest)
		tally->latest = time;
	while (tally->max_columns &&
	       (tally->latest >> shift) - (tally->earliest >> shift) >= tally->max_columns)
		shift++;
	if (shift != tally->time_shift) {
		tally->time_shift = shift;
		rebuild(tally);
	}
}

/* Where the data was found, or NR_LEVELS if the source does not say. */
static enum level level_of(union perf_mem_data_src source)
{
	const unsigned int beyond = PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 |
				    PERF_MEM_LVL_REM_RAM2 | PERF_MEM_LVL_REM_CCE1 |
				    PERF_MEM_LVL_REM_CCE2;
	unsigned int bits = source.mem_lvl, number = source.mem_lvl_num;

	if (source.mem_remote || number == PERF_MEM_LVLNUM_RAM || number == PERF_MEM_LVLNUM_PMEM)
		return LEVEL_MEMORY;
	/* Up to Zen 3, IBS reports a hit in the local L3 as "L3, or the cache of a near core". */
	if (bits & PERF_MEM_LVL_L3)
		return bits & PERF_MEM_LVL_MISS ? LEVEL_MEMORY : LEVEL_L3;
	if (bits & beyond)
		return LEVEL_MEMORY;
	/* A hit in a fill buffer has missed L1, and waits for a line from some other level. */
	if (bits & (PERF_MEM_LVL_MISS | PERF_MEM_LVL_LFB))
		return NR_LEVELS;
	if (bits & PERF_MEM_LVL_L1 || number == PERF_MEM_LVLNUM_L1)
		return LEVEL_L1;
	if (bits & PERF_MEM_LVL_L2 || number == PERF_MEM_LVLNUM_L2)
		return LEVEL_L2;
	if (number == PERF_MEM_LVLNUM_L3 || number == PERF_MEM_LVLNUM_L4)
		return LEVEL_L3;
	return NR_LEVELS;
}

static struct place place_at(uint64_t address, const struct location *location)
{
	struct place place = { .mapping = location->mapping };

	if (location->symbol) {
		place.symbol = symbol_name(location->symbol);
		place.start = address - (location->in_image - location->symbol->start);
	}
	if (location->buffer) {
		place.buffer = location->buffer->source->name;
		place.start = location->buffer->start;
	}
	return place;
}

struct row row_of_sample(const struct sample *sample, uint64_t address,
			 const struct location *location)
{
	union perf_mem_data_src source = { .val = sample->data_source };
	enum level level = level_of(source);
	struct row row = {
		.address = address,
		.time = sample->time,
		.pid = owner_of_address(address, sample->pid),
		.samples = 1,
		.stores = !!(source.mem_op & PERF_MEM_OP_STORE),
		.latency = sample->weight,
		.timed = !!sample->weight,
		.place = place_at(address, location),
	};

	if (level < NR_LEVELS)
		row.levels[level] = 1;
	return row;
}

void tally_count(struct tally *tally, const struct row *row)
{
	cover_time(tally, row->time);
	tally->samples++;
}

void tally_add(struct tally *tally, struct row row)
{
	if (!tally->capacity)
		make_room(tally);
	tally_count(tally, &row);
	fit_to_width(tally, &row);
	if (tally->nr_rows == tally->capacity && !*find_slot(tally, &row))
		make_room(tally);
	insert(tally, &row);
}

static int by_time(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return COMPARE(a->arrival, b->arrival);
}

static int by_samples(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return by_time(a, b);
}

static int by_address(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->pid != b->pid)
		return COMPARE(a->pid, b->pid);
	return COMPARE(a->address, b->address);
}

static int by_place(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	uintptr_t in_a = (uintptr_t)(a->place.buffer ?: a->place.mapping);
	uintptr_t in_b = (uintptr_t)(b->place.buffer ?: b->place.mapping);

	if (a->pid == b->pid && in_a != in_b)
		return COMPARE(in_a, in_b);
	return by_address(a, b);
}

void tally_sort(struct tally *tally, enum order order)
{
	static int (*const comparisons[])(const void *, const void *) = {
		[BY_SAMPLES] = by_samples,
		[BY_TIME] = by_time,
		[BY_ADDRESS] = by_address,
		[BY_PLACE] = by_place,
	};

	free(tally->index);
	tally->index = NULL;
	if (tally->nr_rows)
		qsort(tally->rows, tally->nr_rows, sizeof(*tally->rows), comparisons[order]);
}
