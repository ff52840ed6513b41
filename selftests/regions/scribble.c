// SPDX-License-Identifier: GPL-2.0-only
/* scribble SEED: records some regions, and then overwrites parts of the shared memory. */
#include <fcntl.h>
#include <rawpmu/region.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/region-memory.h"

static void record(int depth)
{
	for (int i = 0; i < 3 && depth; i++) {
		char name[] = { (char)('a' + i), '\0' };

		RAWPMU_BEGIN(name);
		record(depth - 1);
		RAWPMU_END(name);
	}
}

/* Offsets of real things make loops and mix types up, which random bits seldom would. */
static uint32_t some_word(const struct rp_regions_header *header, uint32_t first)
{
	static const uint32_t edges[] = { 0, 1, UINT32_MAX, 1U << 31, RP_REGIONS_SIZE - 8 };

	switch (random() % 4) {
	case 0:
		return edges[random() % 5];
	case 1:
		return header->last_tree;
	case 2:
		return first + random() % ((header->used - first) / 8) * 8;
	default:
		return random();
	}
}

int main(int argc, char **argv)
{
	int fd = open(strchr(getenv(RP_REGIONS_VARIABLE), ':') + 1, O_RDWR);
	unsigned int seed = strtoul(argv[1], NULL, 10);
	struct rp_regions_header *header;
	uint32_t *words, first, count;

	header = mmap(NULL, RP_REGIONS_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (header == MAP_FAILED || !ftruncate(fd, 0) || !ftruncate(fd, 2L * RP_REGIONS_SIZE))
		return 1;
	record(3);
	first = header->last_tree;
	if (!seed) {
		((struct rp_tree *)((char *)header + first))->previous = first;
		_exit(0);
	}
	words = (uint32_t *)((char *)header + first);
	count = (header->used - first) / sizeof(*words);
	srandom(seed);
	for (unsigned int i = 0; i < seed * seed; i++)
		words[random() % count] = some_word(header, first);
	_exit(0);
}
