// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "space.h"
#include "support.h"
#include "util/text.h"

#define MAX_SEGMENTS 16
#define STACK_REACH (8U << 20)

static size_t first_ending_after(const struct regions *regions, uint64_t address)
{
	size_t low = 0, high = regions->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (regions->at[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void reserve(struct regions *regions, size_t count)
{
	if (regions->at && count <= regions->capacity)
		return;
	regions->capacity = count + count / 2 + 1;
	regions->at = must(reallocarray(regions->at, regions->capacity, sizeof(*regions->at)));
}

/* Puts a region over whatever was there, keeping what sticks out at either end. */
void regions_paint(struct regions *regions, const struct region *region)
{
	size_t first = first_ending_after(regions, region->start), last = first, count = 0;
	struct region pieces[3];

	reserve(regions, regions->count + 2);
	while (last < regions->count && regions->at[last].start < region->end)
		last++;
	if (first < last && regions->at[first].start < region->start) {
		pieces[count] = regions->at[first];
		pieces[count++].end = region->start;
	}
	if (region->name)
		pieces[count++] = *region;
	if (first < last && regions->at[last - 1].end > region->end) {
		pieces[count] = regions->at[last - 1];
		pieces[count].offset += region->end - pieces[count].start;
		pieces[count++].start = region->end;
	}
	memmove(&regions->at[first + count], &regions->at[last],
		(regions->count - last) * sizeof(*pieces));
	memcpy(&regions->at[first], pieces, count * sizeof(*pieces));
	regions->count += count - (last - first);
}

void regions_copy(struct regions *to, const struct regions *from)
{
	reserve(to, from->count);
	for (to->count = 0; to->count < from->count; to->count++)
		to->at[to->count] = from->at[to->count];
}

void space_clear(struct space *space)
{
	free(space->mappings.at);
	free(space->buffers.at);
	space->mappings = space->buffers = (struct regions){ 0 };
}

static bool is_file(const struct name *name)
{
	return name->raw[0] == '/' && name->raw[1] != '/';
}

/* The region that maps the start of the file that region @i belongs to, or follows as its bss. */
static const struct region *image_start(const struct regions *mappings, size_t i)
{
	size_t lowest = i > MAX_SEGMENTS ? i - MAX_SEGMENTS : 0;
	const struct region *start = NULL;
	const struct name *file;

	while (i > lowest && !is_file(mappings->at[i].name))
		i--;
	file = mappings->at[i].name;
	for (i++; i > lowest && is_file(file); i--) {
		const struct region *region = &mappings->at[i - 1];

		if (region->name == file && !region->offset)
			start = region;
		else if (region->name != file && is_file(region->name))
			break;
	}
	return start;
}

static void find_symbol(const struct regions *mappings, size_t i, uint64_t address,
			struct place *place)
{
	const struct region *start = image_start(mappings, i);
	const struct symbol *symbol;
	struct name *file;
	uint64_t in_file;

	if (!start)
		return;
	file = start->name;
	if (!file->has_image)
		image_load_elf(&file->image, file->raw);
	file->has_image = true;
	in_file = address - start->start + file->image.base;
	if (in_file >= file->image.end)
		return;
	place->mapping = file->printable;
	symbol = image_find(&file->image, in_file);
	if (symbol) {
		place->symbol = rp_printable(symbol->name);
		place->start = address - (in_file - symbol->start);
	}
}

static void find_mapping(const struct regions *mappings, uint64_t address, struct place *place)
{
	size_t i = first_ending_after(mappings, address);
	const struct region *region;

	if (i == mappings->count)
		return;
	region = &mappings->at[i];
	if (region->start <= address) {
		place->mapping = region->name->printable;
		find_symbol(mappings, i, address, place);
	} else if (!strcmp(region->name->raw, "[stack]") && region->start - address < STACK_REACH) {
		/* The stack grows only after the fault that is sampled. */
		place->mapping = region->name->printable;
	}
}

void space_locate(const struct space *space, uint64_t address, struct place *place)
{
	size_t i = first_ending_after(&space->buffers, address);

	find_mapping(&space->mappings, address, place);
	if (i < space->buffers.count && space->buffers.at[i].start <= address) {
		place->buffer = space->buffers.at[i].name->printable;
		place->start = space->buffers.at[i].start;
	}
}
