/* SPDX-License-Identifier: MIT */
/*
 * The memory that `rawpmu regions` shares with the programs that it runs: a header, and after it
 * whatever their threads allocate. Each thread writes one tree, and nothing is ever freed.
 *
 * Static programs have this layout compiled in, so it grows only into bytes that they leave zero.
 * It is the same for 32-bit and 64-bit programs. A uint32_t that refers to
 * something is its offset from the header, or 0 for nothing.
 */
#ifndef RP_UTIL_REGION_MEMORY_H
#define RP_UTIL_REGION_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Holds the memory's id in hex, a colon, and a path that opens it. */
#define RP_REGIONS_VARIABLE "RAWPMU_REGIONS"
#define RP_REGIONS_VERSION 1

#define RP_REGIONS_SIZE (128U << 20)
#define RP_REGIONS_MAX_EVENTS 32
#define RP_REGIONS_EVENTS_SIZE 8192
#define RP_REGIONS_MAX_DEPTH 256
#define RP_REGIONS_MAX_PATHS 65536 /* for each thread */
#define RP_REGIONS_MAX_NAME 1024 /* bytes; the rest of a name is ignored */

#define RP_REGIONS_ORDERED 0x1 /* markers are to have fences */
#define RP_REGIONS_INTERVALS 0x2 /* the command reads differences, so no count may fall */

struct rp_regions_header {
	/* The command writes these. */
	uint64_t id; /* random, since the path may come to open some other file */
	uint32_t version;
	uint32_t nr_events;
	char backend[16]; /* or "" */
	char events[RP_REGIONS_EVENTS_SIZE];

	/* Programs change these atomically. */
	uint32_t used; /* bytes, from the header's start */
	uint32_t last_tree;
	uint32_t nr_lost_threads; /* that found no room for a tree */
	uint32_t nr_preloaded; /* processes that have loaded the function hooks */

	uint32_t flags; /* the command's */
};

enum rp_node_kind {
	RP_NODE_REGION,
	RP_NODE_FUNCTION,
	RP_MARKER_KINDS
};

/* What happened to some call of a node. */
#define RP_NODE_NOT_BEGUN 0x1
#define RP_NODE_NOT_ENDED 0x2 /* an enclosing one ended, or a jump left it */
#define RP_NODE_THREAD_EXITED 0x4
/* The node is a pool: it has no name, and stands for all its parent's children past a limit. */
#define RP_NODE_TOO_DEEP 0x8
#define RP_NODE_TOO_MANY 0x10
#define RP_NODE_POOL (RP_NODE_TOO_DEEP | RP_NODE_TOO_MANY)
#define RP_NODE_GAP 0x20 /* markers were lost during it, or the counters were */
#define RP_NODE_BEGUN_AGAIN 0x40 /* before its end, and not by a recursion */
#define RP_NODE_INDIRECT 0x80 /* the function was called from outside its parent's own code */

struct rp_node_event {
	uint64_t start; /* of the call that is under way; if none is, the first's upper half is 0 */
	int64_t total, least, greatest; /* each call includes one &rp_tree_event.inner */
};

/* A pointer that only its own thread follows. */
#define RP_PRIVATE(type, name)            \
	union {                           \
		type name;                \
		uint64_t name##_as_words; \
	}

/* One path: a name, under a parent. */
struct rp_node {
	RP_PRIVATE(const void *, key); /* the literal or function that ends it without a search */
	RP_PRIVATE(struct rp_node *, parent);
	RP_PRIVATE(uintptr_t, stack); /* a function's stack pointer; else as high as can be */
	RP_PRIVATE(const void *,
		   call_site); /* of a function's last call; the command compares it */
	RP_PRIVATE(struct rp_node *, next_in_bucket);

	uint64_t id; /* a function's address, or a hash of the name */
	uint32_t previous; /* the tree's node before this one, at a lower offset */
	uint32_t parent_offset; /* 0 at the top level */
	uint32_t name; /* a region's text, or a function's struct rp_object_file */
	uint16_t depth;
	uint8_t kind, flags;

	uint64_t calls; /* that have ended */
	struct rp_node_event events[];
};

#define RP_BUILD_ID_MAX 20

/* Tells the file that was loaded from any that has its path later. It precedes the next struct. */
struct rp_file_identity {
	uint64_t inode, changed_seconds; /* or 0, if the path had already ceased to lead to it */
	uint32_t changed_nanoseconds;
	uint32_t build_id_size;
	uint8_t build_id[RP_BUILD_ID_MAX];
	uint32_t padding;
};

/* An executable or shared library. */
struct rp_object_file {
	uint64_t bias; /* what was added to the file's addresses */
	char path[];
};

struct rp_tree_event {
	int64_t inner[RP_MARKER_KINDS]; /* what a call's own markers add to it */
	int64_t outer[RP_MARKER_KINDS]; /* what they would add to its parents, but is taken out */
	uint32_t quality; /* an enum rawpmu_quality */
	uint32_t reason; /* a text */
};

#define RP_TREE_OUT_OF_ROOM 0x1 /* some calls have no node, and count as their parents' own */
#define RP_TREE_STUCK 0x2 /* a signal handler jumped out of a marker, which ended the recording */
#define RP_TREE_FIBERS 0x4 /* some markers ran on a stack other than the thread's */
#define RP_TREE_REOPENED 0x8 /* the program closed the counters' descriptors */
#define RP_TREE_FENCED 0x10 /* its markers have fences, or make system calls */
#define RP_TREE_TIMED 0x20 /* its CPU time was taken as it ended */

#define RP_LOST_IDS 16

struct rp_tree_details {
	uint64_t cpu_time; /* in nanoseconds, as last seen */
	uint64_t process_time; /* with its children's, if this thread ended the process */
	uint32_t varying; /* a bit for each event in which the markers' cost was seen to vary */
	uint32_t nr_lost_ids; /* one more than there is room for, if some are not listed */
	uint64_t lost_ids[RP_LOST_IDS]; /* of markers that could not be recorded */
};

struct rp_tree {
	uint32_t previous;
	uint32_t last_node;
	uint32_t process, thread;
	uint32_t flags;
	uint32_t details; /* if 0, its files have no identity either */
	char name[16]; /* the thread's */
	struct rp_tree_event events[];
};

static inline size_t rp_node_size(size_t nr_events)
{
	return sizeof(struct rp_node) + nr_events * sizeof(struct rp_node_event);
}

static inline size_t rp_tree_size(size_t nr_events)
{
	return sizeof(struct rp_tree) + nr_events * sizeof(struct rp_tree_event);
}

#endif
