/* SPDX-License-Identifier: MIT */
/* An address space at one moment. */
#ifndef TOOLS_ADDR_SPACE_H
#define TOOLS_ADDR_SPACE_H

#include "symbols.h"
#include "tally.h"

/* A file's or a buffer's, kept once. */
struct name {
	char *raw, *printable;
	struct image image;
	bool has_image;
};

struct region {
	uint64_t start, end, offset;
	struct name *name; /* NULL leaves a hole */
};

/* In order, and none overlaps another. */
struct regions {
	struct region *at;
	size_t count, capacity;
};

struct space {
	uint32_t pid; /* first, as the key */
	uint32_t threads; /* 0 if the process is older than the profile */
	struct regions mappings, buffers;
};

void regions_paint(struct regions *regions, const struct region *region);
void regions_copy(struct regions *to, const struct regions *from);
void space_clear(struct space *space);
void space_locate(const struct space *space, uint64_t address, struct place *place);

#endif
