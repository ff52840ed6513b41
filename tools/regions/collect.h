/* SPDX-License-Identifier: MIT */
/* Reads the threads' trees out of the shared memory, and merges them. */
#ifndef TOOLS_REGIONS_COLLECT_H
#define TOOLS_REGIONS_COLLECT_H

#include "regions/functions.h"
#include "regions/memory.h"
#include "regions/request.h"
#include "regions/tree.h"

struct collector {
	const struct regions_request *request;
	const struct region_memory *memory;
	struct region_tree *tree;
	struct function_names functions;
	size_t unread; /* bytes; sound trees share none, so reading more than there are means a loop */
};

/* Replaces the tree's counts with those of now. The program may still be running. */
void collect_regions(struct collector *collector);

#endif
