// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "history.h"
#include "space.h"
#include "support.h"
#include "util/text.h"

struct change {
	uint64_t time;
	uint32_t arrival, type, pid, parent;
	struct region region;
};

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct name *)a)->raw, ((const struct name *)b)->raw);
}

static struct name *intern(struct history *history, const char *text)
{
	struct name key = { .raw = (char *)text }, *name;
	struct name **known = tfind(&key, &history->names, by_name);

	if (known)
		return *known;
	name = must(calloc(1, sizeof(*name)));
	name->raw = must(strdup(text));
	name->printable = rp_printable(must(strdup(strcmp(text, "//anon") ? text : "[anon]")));
	must(tsearch(name, &history->names, by_name));
	return name;
}

static void free_name(void *node)
{
	struct name *name = node;

	image_free(&name->image);
	free(name->raw);
	free(name->printable);
	free(name);
}

void history_free(struct history *history)
{
	tdestroy(history->names, free_name);
	image_free(&history->kernel);
	free(history->changes);
}

static bool changes_a_space(const struct rawpmu_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case RAWPMU_RECORD_BUFFER:
		return record->address + record->length > record->address;
	case PERF_RECORD_COMM:
		return record->misc & PERF_RECORD_MISC_COMM_EXEC;
	default:
		return record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
	}
}

/* A heap that grows, or a block that is mapped and freed in a loop, takes one entry. */
static bool extends(const struct change *last, const struct change *change)
{
	return change->type == PERF_RECORD_MMAP && last->type == change->type &&
	       last->pid == change->pid && last->time <= change->time &&
	       last->region.name == change->region.name &&
	       last->region.start == change->region.start &&
	       last->region.offset == change->region.offset &&
	       last->region.end <= change->region.end;
}

void history_note(struct history *history, const struct rawpmu_record *record)
{
	size_t count = history->nr_changes;
	struct change change = {
		.time = record->time,
		.arrival = count,
		.type = record->type,
		.pid = is_kernel_address(record->address) ? 0 : record->pid,
		.parent = record->parent,
		.region = { record->address, record->address + record->length, record->offset },
	};

	if (!changes_a_space(record))
		return;
	if (count == MAX_CHANGES) {
		if (!history->full_since || change.time < history->full_since)
			history->full_since = change.time ?: 1;
		return;
	}
	if (record->length && *record->name)
		change.region.name = intern(history, record->name);
	if (count && extends(&history->changes[count - 1], &change)) {
		history->changes[count - 1].region.end = change.region.end;
		return;
	}
	history->changes = room_for(history->changes, count, sizeof(change));
	history->changes[history->nr_changes++] = change;
}

static int by_pid(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static struct space *space_of(void **spaces, uint32_t pid)
{
	struct space **known = tfind(&pid, spaces, by_pid), *space;

	if (known)
		return *known;
	space = must(calloc(1, sizeof(*space)));
	space->pid = pid;
	must(tsearch(space, spaces, by_pid));
	return space;
}

static void free_space(void *space)
{
	space_clear(space);
	free(space);
}

static void fork_space(struct space *child, const struct space *parent)
{
	if (child == parent) {
		child->threads += child->threads > 0;
		return;
	}
	regions_copy(&child->mappings, &parent->mappings);
	regions_copy(&child->buffers, &parent->buffers);
	child->threads = 1;
}

static void replay(void **spaces, const struct change *change)
{
	struct space *space = space_of(spaces, change->pid);

	switch (change->type) {
	case PERF_RECORD_MMAP:
		regions_paint(&space->mappings, &change->region);
		break;
	case RAWPMU_RECORD_BUFFER:
		regions_paint(&space->buffers, &change->region);
		break;
	case PERF_RECORD_FORK:
		fork_space(space, space_of(spaces, change->parent));
		break;
	case PERF_RECORD_EXIT:
		if (space->threads && !--space->threads)
			space_clear(space);
		break;
	default:
		space_clear(space);
	}
}

static void locate_in_kernel(struct history *history, struct row *row)
{
	const struct symbol *symbol;

	row->place.mapping = "[kernel]";
	if (row->place.buffer)
		return;
	if (!history->has_kernel)
		image_load_kernel(&history->kernel, "/proc/kallsyms");
	history->has_kernel = true;
	symbol = image_find(&history->kernel, row->address);
	if (symbol) {
		row->place.symbol = rp_printable(symbol->name);
		row->place.start = symbol->start;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->arrival, b->arrival);
}

void history_locate(struct history *history, struct tally *tally)
{
	void *spaces = NULL;
	size_t next = 0;

	if (history->nr_changes)
		qsort(history->changes, history->nr_changes, sizeof(struct change), by_time);
	tally_sort(tally, BY_TIME);
	for (uint32_t i = 0; i < tally->nr_rows; i++) {
		struct row *row = &tally->rows[i];

		while (next < history->nr_changes && history->changes[next].time <= row->time)
			replay(&spaces, &history->changes[next++]);
		/* No name is better than one that may be out of date. */
		if (!history->full_since || row->time < history->full_since)
			space_locate(space_of(&spaces, row->pid), row->address, &row->place);
		if (is_kernel_address(row->address))
			locate_in_kernel(history, row);
	}
	tdestroy(spaces, free_space);
}
