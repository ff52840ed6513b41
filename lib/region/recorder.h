/* SPDX-License-Identifier: MIT */
/*
 * Records each thread's regions and functions.
 *
 * Each event has a clock: its count, less what the markers have cost so far. A call adds the
 * clock's advance to its node. quick.c handles the usual marker, at a cost that never varies.
 * slow.c handles all others, and stops the clocks while it works. calibrate.c measures both.
 */
#ifndef RP_REGION_RECORDER_H
#define RP_REGION_RECORDER_H

#include <rawpmu.h>
#include <rawpmu/region.h>
#include <stdbool.h>

#include "util/region-memory.h"

#define RP_MAX_BARE_READS 4 /* for more events, markers call rawpmu_read_all() */
#define RP_CACHE_SLOTS 4096
#define RP_BUCKETS 4096
#define RP_POOLED_IDS 4096 /* how deep inside a pool begins and ends are still matched by name */
#define RP_OBJECT_FILES 32
#define RP_PROBE_NODES 3

struct rp_clock {
	uintptr_t reader; /* for rp_read_extended() */
	const volatile uint32_t *sequence;
	uint32_t seen; /* @reader and @base hold while the sequence word is this */
	uint64_t base; /* the clock less the register */
	uint64_t outer[RP_MARKER_KINDS]; /* what a quick end takes out, for both markers */

	uint64_t offset; /* the count less the register */
	uint64_t stopped; /* the clock, while slow.c works */
	const char *reason; /* the last that was copied to the tree */
};

/* What a slow marker adds to its own call and to its parents, beyond what a quick one does. */
struct rp_cost {
	int64_t inner, outer;
};

enum rp_marker_form {
	RP_LITERAL,
	RP_FUNCTION,
	RP_TEXT,
	RP_MARKER_FORMS
};

/* One event's costs. */
struct rp_costs {
	struct rp_cost quick[RP_MARKER_KINDS];
	struct rp_cost slow_begin[RP_MARKER_KINDS];
	struct rp_cost slow_end[RP_MARKER_FORMS];
};

/* Which node a literal or function leads to, under a parent. */
struct rp_cache_slot {
	const void *key;
	const struct rp_node *parent;
	struct rp_node *node;
	uintptr_t unused;
};

/* Room for a node that the command does not see. */
struct rp_private_node {
	_Alignas(struct rp_node) char room[sizeof(struct rp_node) +
					   RP_REGIONS_MAX_EVENTS * sizeof(struct rp_node_event)];
};

static inline struct rp_node *rp_node_in(struct rp_private_node *private_node)
{
	return (void *)private_node->room;
}

/* A forked child sees all of this as zero, which sends its markers to slow.c. */
struct rp_recording {
	struct rp_node
		*current; /* NULL while a marker runs, so that a signal handler's do nothing */
	struct rp_clock clocks[RP_REGIONS_MAX_EVENTS];
	struct rp_cache_slot cache[RP_CACHE_SLOTS];

	struct rawpmu_set *set; /* or NULL if it could not be opened */
	size_t nr_events;
	size_t nr_registers; /* @nr_events if quick.c reads them by itself, else 0 */
	const struct rp_pages *pages; /* of any event that has several, or NULL */
	bool always_slow; /* no sequence word tells when the quality may have changed */
	int only_counter; /* of a set that has one event on the direct back end; else -1 */
	bool may_be_quick; /* the process's quick markers suit it, so they may find its nodes */
	bool has_costs[RP_MARKER_KINDS];
	bool has_wrong_costs; /* they were measured on a thread that reads its counters another way */
	bool is_forked; /* so calls that began in the parent may still end */
	bool stale; /* whatever the sequence words say */
	struct rp_node **probe_nodes; /* while calibrating, new nodes go here and not in the tree */
	size_t nr_probe_nodes;

	char *free; /* the rest of the last chunk of shared memory */
	size_t room;
	struct rp_tree *tree;
	struct rp_private_node root;
	struct rp_private_node spare; /* stands in for a pool that there is no room for */
	uint32_t nr_nodes;
	size_t nr_pooled; /* calls that are under way in a pool, with its own */
	struct {
		uintptr_t start, end;
		uint32_t offset;
	} files[RP_OBJECT_FILES];
	size_t nr_files;
	struct rp_node *buckets[RP_BUCKETS];
	uint64_t pooled_ids[RP_POOLED_IDS];
};

/* The calling thread's. Until it starts and after it ends, an empty one that no marker can use. */
extern __thread struct rp_recording *rp_recording __attribute__((visibility("hidden")));

/* By event. All threads share them, and they hold for a kind once rp_need_costs() has returned. */
extern struct rp_costs rp_costs[RP_REGIONS_MAX_EVENTS];

typedef void rp_hook_fn(const void *function, const void *call_site, uintptr_t stack);
typedef void rp_probe_fn(int as_text);

/* The markers that have a quick form. */
struct rp_markers {
	void (*begin)(const char *name);
	void (*end)(const char *name);
	rp_hook_fn *enter, *exit;
};

/* One begin or end, as slow.c takes it. */
struct rp_marker {
	enum rp_marker_form form;
	const void *key; /* the name or the function */
	const void *call_site;
	uintptr_t stack;
};

static inline enum rp_node_kind rp_kind_of(enum rp_marker_form form)
{
	return form == RP_FUNCTION ? RP_NODE_FUNCTION : RP_NODE_REGION;
}

static inline bool rp_has_quick_form(const struct rp_recording *recording,
				     const struct rp_marker *marker)
{
	return recording->may_be_quick && marker->form != RP_TEXT;
}

/* Nodes lie a fixed distance apart, and literals close together. The factor parts the two. */
RAWPMU_INLINE struct rp_cache_slot *rp_cache_slot(struct rp_recording *recording,
						  const struct rp_node *parent, const void *key)
{
	return &recording->cache[((uintptr_t)parent * 1237 + (uintptr_t)key * 8) / 8 %
				 RP_CACHE_SLOTS];
}

/* Orders the thread's stores against its own signal handlers, and against a kill. */
RAWPMU_INLINE void rp_barrier(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

RAWPMU_INLINE void rp_add_call(struct rp_node_event *event, int64_t spent)
{
	event->total += spent;
	if (__builtin_expect(spent < event->least, 0))
		event->least = spent;
	if (__builtin_expect(spent > event->greatest, 0))
		event->greatest = spent;
}

/* attach.c: the process's first marker. */

/* rawpmu_markers_attach(), for this copy of the library. */
void rp_attach_markers(struct rawpmu_markers *markers, rp_probe_fn *probe);

/* Fills in the two hooks, if anybody counts and this call has not interrupted a marker. */
void rp_attach_hooks(struct rp_markers *hooks, rp_probe_fn *probe);

/* With the clocks stopped: readies a thread for a kind of marker that has been attached. */
void rp_need_costs(struct rp_recording *recording, enum rp_node_kind kind);

/* thread.c: the life of a thread's recording. */

/*
 * Keeps other markers out, stops the clocks, and returns the current node; or NULL if there is
 * nothing to do. If @may_start, a thread or forked child that has no recording gets one.
 */
struct rp_node *rp_recording_pause(bool may_start);
void rp_recording_resume(struct rp_node *current);

/* memory.c: the memory that the command shares. */

/* NULL if nobody counts. */
struct rp_regions_header *rp_shared_header(void);

/* Zeroed, or NULL if there is no room. */
void *rp_shared_alloc(struct rp_recording *recording, size_t size);
uint32_t rp_shared_copy(struct rp_recording *recording, const char *text, size_t length);
uint32_t rp_shared_offset(const void *shared);
void *rp_shared_at(uint32_t offset);

/* clock.c: the counters. */

/* Opens the set, and leaves the clocks stopped. */
void rp_clocks_open(struct rp_recording *recording);

/* Between these, the time does not count. The first also refreshes the quality, if it is due. */
void rp_clocks_stop(struct rp_recording *recording);
void rp_clocks_resume(struct rp_recording *recording);

/* tree.c: the nodes. */

/* What tells a marker's node from its siblings, a hash's collisions aside. */
uint64_t rp_marker_id(const struct rp_marker *marker);
bool rp_node_matches(const struct rp_node *node, const struct rp_marker *marker, uint64_t id);

/* Finds or makes a marker's node. Past a limit, that is a pool. Never NULL. */
struct rp_node *rp_node_get(struct rp_recording *recording, struct rp_node *parent,
			    const struct rp_marker *marker, uint64_t id);

void rp_node_clear(struct rp_node *node, size_t nr_events);

/* slow.c and quick.c: the markers. */

void rp_slow_begin(const struct rp_marker *marker);
void rp_slow_end(const struct rp_marker *marker);
void rp_begin_text(const char *name);
void rp_end_text(const char *name);

/* With the clocks stopped: ends the calls from @node up to @ancestor, and marks them with @flag. */
void rp_cut_short(struct rp_recording *recording, struct rp_node *node, struct rp_node *ancestor,
		  unsigned int flag);

/* The quickest that can read a recording's counters. */
const struct rp_markers *rp_markers_for(const struct rp_recording *recording);

/* totals.c: the members of struct rawpmu_markers of these names. */

void rp_region_reset(const char *name);
uint64_t rp_region_get(const char *name, double *totals, size_t *size, double *seconds);

/* calibrate.c: the markers' costs. Both need the clocks stopped. */

void rp_calibrate(struct rp_recording *recording, enum rp_node_kind kind, rp_probe_fn *probe);
void rp_apply_costs(struct rp_recording *recording, enum rp_node_kind kind);

#endif
