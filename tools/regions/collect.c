// SPDX-License-Identifier: MIT
/*
 * Reads the threads' trees out of the shared memory, and merges them.
 *
 * The program may have overwritten any of it. So everything is copied before it is checked, no
 * pointer is followed, and no number can do worse than give a wrong count.
 */
#include <fnmatch.h>
#include <limits.h>
#include <rawpmu.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "regions/collect.h"
#include "support.h"
#include "util/macros.h"

#define OVERWRITTEN \
	"the program has overwritten the memory that it shares with rawpmu; look for a stray write"
#define OUT_OF_ROOM \
	"the 128 MiB that the program shares with rawpmu were full; use fewer threads or paths"

#define NOT_FINISHED 0x100 /* beside a node's own flags */

static const struct {
	unsigned int flag;
	const char *reason;
} faults[] = {
	{ RP_NODE_NOT_BEGUN,
	  "it was ended without having begun; check that its markers match and nest" },
	{ RP_NODE_NOT_ENDED,
	  "a call was left without its end, as by longjmp(), an exception or an early return; it counts until that showed" },
	{ RP_NODE_THREAD_EXITED, "its thread exited inside it; that call counts until then" },
	{ NOT_FINISHED,
	  "a call had not ended; of that one, only the regions finished inside it count" },
};

/* What a node's children add up to, for one event. */
struct below {
	uint64_t total, overhead;
};

/* One of a thread's nodes. */
struct entry {
	uint32_t offset;
	struct rp_node *node; /* a copy */
	struct entry *parent; /* or NULL */
	struct region *region; /* that its children go under */
	bool is_hidden; /* so its own count goes to that region */
	struct below *below; /* by event */
};

/* A thread's tree, copied. */
struct copy {
	struct rp_tree *header;
	const char *reasons[RP_REGIONS_MAX_EVENTS];
	struct entry *entries; /* newest first, so children come before their parents */
	size_t nr_entries;
};

static bool spend(struct collector *collector, size_t size)
{
	if (size > collector->unread)
		return false;
	collector->unread -= size;
	return true;
}

/* Returns an allocated copy, or NULL after noting the damage. */
static void *take(struct collector *collector, uint32_t offset, size_t size)
{
	void *copy = xcalloc(1, size);

	if (spend(collector, size) && read_shared(collector->memory, offset, copy, size))
		return copy;
	collector->tree->damage = OVERWRITTEN;
	free(copy);
	return NULL;
}

static const char *take_text(struct collector *collector, uint32_t offset)
{
	char *text = read_shared_text(collector->memory, offset, RP_REGIONS_MAX_NAME);

	if (text && spend(collector, strlen(text)))
		return keep_text(collector->tree, text);
	collector->tree->damage = OVERWRITTEN;
	free(text);
	return keep_text(collector->tree, xstrdup("[unreadable]"));
}

static void copy_nodes(struct collector *collector, struct copy *copy)
{
	size_t nr_events = collector->tree->nr_events;
	uint32_t offset = copy->header->last_node;

	while (offset) {
		struct rp_node *node = take(collector, offset, rp_node_size(nr_events));

		if (!node)
			return;
		if (node->previous >= offset || node->kind >= RP_MARKER_KINDS) {
			collector->tree->damage = OVERWRITTEN;
			free(node);
			return;
		}
		copy->entries = grow_array(copy->entries, copy->nr_entries, sizeof(*copy->entries));
		copy->entries[copy->nr_entries++] = (struct entry){
			.offset = offset,
			.node = node,
			.below = xcalloc(nr_events, sizeof(struct below)),
		};
		offset = node->previous;
	}
}

static int by_falling_offset(const void *offset, const void *entry)
{
	return COMPARE(((const struct entry *)entry)->offset, *(const uint32_t *)offset);
}

/* A parent is older than its child, which also rules out loops. */
static void link_parents(struct collector *collector, struct copy *copy)
{
	for (size_t i = 0; i < copy->nr_entries; i++) {
		struct entry *entry = &copy->entries[i];

		if (!entry->node->parent_offset)
			continue;
		entry->parent = bsearch(&entry->node->parent_offset, entry + 1,
					copy->nr_entries - i - 1, sizeof(*entry),
					by_falling_offset);
		if (!entry->parent)
			collector->tree->damage = OVERWRITTEN;
	}
}

static char *function_name(struct collector *collector, const struct rp_node *node)
{
	struct rp_object_file file;
	char *path, *name;

	if (!read_shared(collector->memory, node->name, &file, sizeof(file)))
		return xasprintf("0x%llx", (unsigned long long)node->id);
	path = read_shared_text(collector->memory, node->name + sizeof(file), PATH_MAX);
	name = name_function(&collector->functions, path ?: "", node->id - file.bias);
	free(path);
	return name;
}

static const char *name_of(struct collector *collector, const struct rp_node *node)
{
	struct region_tree *tree = collector->tree;
	const char *name;

	if (node->flags & RP_NODE_TOO_DEEP)
		return keep_text(tree, xasprintf("[pooled: deeper than the limit of %d]",
						 RP_REGIONS_MAX_DEPTH));
	if (node->flags & RP_NODE_TOO_MANY)
		return keep_text(tree, xasprintf("[pooled: past the limit of %d paths]",
						 RP_REGIONS_MAX_PATHS));
	if (node->kind == RP_NODE_FUNCTION)
		return keep_text(tree, function_name(collector, node));
	name = take_text(collector, node->name);
	if (*name)
		return name;
	return keep_text(tree, xstrdup("[unnamed]"));
}

/* A C++ function matches with its parameters or without. */
static bool is_excluded(const struct regions_request *request, const char *name)
{
	bool excluded = false;

	for (size_t i = 0; i < request->nr_excluded && !excluded; i++) {
		char *with_parameters = xasprintf("%s(*", request->excluded[i]);

		excluded = !strcmp(request->excluded[i], name) ||
			   !fnmatch(request->excluded[i], name, 0) ||
			   !fnmatch(with_parameters, name, 0);
		free(with_parameters);
	}
	return excluded;
}

static void place(struct collector *collector, struct entry *entry, struct region *top)
{
	struct region *parent = entry->parent ? entry->parent->region : top;
	const char *name;

	entry->region = parent;
	entry->is_hidden = true;
	if (parent->depth >= collector->request->depth)
		return;
	name = name_of(collector, entry->node);
	if (is_excluded(collector->request, name))
		return;
	entry->region = get_child(collector->tree, parent, name);
	entry->region->is_seen = true;
	entry->is_hidden = false;
}

/* @count less @calls times @cost, or 0 where an estimated cost would make that negative. */
static uint64_t less_cost(int64_t count, uint64_t calls, int64_t cost)
{
	int64_t rest = (int64_t)((uint64_t)count - calls * (uint64_t)cost);

	return MAX(rest, 0);
}

static uint64_t cost_of_calls(uint64_t calls, int64_t cost)
{
	return less_cost(0, calls, (int64_t) - (uint64_t)cost);
}

/* Also passes them up to its parent. */
static struct amounts amounts_of_entry(const struct copy *copy, const struct entry *entry,
				       size_t event)
{
	const struct rp_tree_event *costs = &copy->header->events[event];
	const struct below *below = &entry->below[event];
	const struct rp_node *node = entry->node;
	uint64_t total = less_cost(node->events[event].total, node->calls,
				   costs->inner[node->kind]);
	struct amounts amounts = {
		.total = MAX(total, below->total),
		.self = subtract_or_0(total, below->total),
		.overhead = add_saturating(below->overhead,
					   cost_of_calls(node->calls, costs->inner[node->kind])),
	};

	if (entry->parent) {
		struct below *above = &entry->parent->below[event];
		uint64_t outer = cost_of_calls(node->calls, costs->outer[node->kind]);

		above->total = add_saturating(above->total, amounts.total);
		above->overhead = add_saturating(above->overhead,
						 add_saturating(below->overhead, outer));
	}
	return amounts;
}

static void add_extremes(const struct copy *copy, const struct entry *entry, size_t event)
{
	int64_t inner = copy->header->events[event].inner[entry->node->kind];
	uint64_t least = less_cost(entry->node->events[event].least, 1, inner);
	uint64_t greatest = less_cost(entry->node->events[event].greatest, 1, inner);
	struct region_count *count = &entry->region->counts[event];

	if (!entry->node->calls)
		return;
	if (!entry->region->calls || least < count->least)
		count->least = least;
	count->greatest = MAX(count->greatest, greatest);
}

static void add_quality(const struct copy *copy, const struct entry *entry, size_t event)
{
	uint32_t quality = MIN(copy->header->events[event].quality, RAWPMU_NOT_COUNTED);
	struct region_count *count = &entry->region->counts[event];
	unsigned int flags = entry->node->flags;

	if (quality == RAWPMU_NOT_COUNTED)
		count->has_uncounted_thread = true;
	else
		count->has_counted_thread = true;
	degrade_count(count, quality, copy->reasons[event]);

	if (entry->node->events[0].start)
		flags |= NOT_FINISHED;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (flags & faults[i].flag)
			degrade_count(count, RAWPMU_PARTIAL, faults[i].reason);
	if (copy->header->flags & RP_TREE_STUCK)
		degrade_count(
			count, RAWPMU_PARTIAL,
			"a signal handler jumped out of a marker or exited there, and its thread recorded nothing more");
}

static void add_entry(const struct collector *collector, const struct copy *copy,
		      const struct entry *entry)
{
	struct region *region = entry->region;

	for (size_t event = 0; event < collector->tree->nr_events; event++) {
		struct amounts amounts = amounts_of_entry(copy, entry, event);
		struct amounts *sum = &region->counts[event].now;

		sum->self = add_saturating(sum->self, amounts.self);
		if (entry->is_hidden)
			continue;
		sum->total = add_saturating(sum->total, amounts.total);
		sum->overhead = add_saturating(sum->overhead, amounts.overhead);
		add_extremes(copy, entry, event);
		add_quality(copy, entry, event);
	}
	if (entry->is_hidden)
		return;
	region->calls = add_saturating(region->calls, entry->node->calls);
	if (entry->node->events[0].start)
		region->is_open = true;
}

/* A thread may change its name, and its id may be used again, so it goes by its tree's offset. */
static struct region *top_for(struct collector *collector, const struct rp_tree *header,
			      uint32_t offset)
{
	struct region_tree *tree = collector->tree;
	struct region *top;

	if (!collector->request->per_thread)
		return tree->root;
	top = get_child(tree, tree->root, keep_text(tree, xasprintf("%08x", offset)));
	if (!top->thread)
		top->thread = xcalloc(1, sizeof(*top->thread));
	top->thread->process = header->process;
	top->thread->id = header->thread;
	memcpy(top->thread->name, header->name, sizeof(top->thread->name) - 1);
	snprintf(top->thread->label, sizeof(top->thread->label), "%.15s-%u", header->name,
		 header->thread);
	top->depth = 0;
	top->is_seen = true;
	return top;
}

static void add_thread(struct collector *collector, struct rp_tree *header, uint32_t offset)
{
	struct copy copy = { header };
	struct region *top;

	if (header->flags & RP_TREE_OUT_OF_ROOM)
		collector->tree->damage = OUT_OF_ROOM;
	copy_nodes(collector, &copy);
	if (!copy.nr_entries)
		return;
	for (size_t i = 0; i < collector->tree->nr_events; i++)
		if (header->events[i].reason)
			copy.reasons[i] = take_text(collector, header->events[i].reason);
	link_parents(collector, &copy);

	top = top_for(collector, header, offset);
	for (size_t i = copy.nr_entries; i > 0; i--)
		place(collector, &copy.entries[i - 1], top);
	for (size_t i = 0; i < copy.nr_entries; i++) {
		add_entry(collector, &copy, &copy.entries[i]);
		free(copy.entries[i].node);
		free(copy.entries[i].below);
	}
	free(copy.entries);
	collector->tree->nr_threads++;
}

void collect_regions(struct collector *collector)
{
	const struct region_memory *memory = collector->memory;
	struct region_tree *tree = collector->tree;
	uint32_t offset = READ_HEADER(memory, last_tree);

	clear_counts(tree);
	collector->unread = RP_REGIONS_SIZE;
	if (READ_HEADER(memory, nr_lost_threads))
		tree->damage = OUT_OF_ROOM;
	if (memcmp(&((const struct rp_regions_header *)memory->bytes)->id, &memory->id,
		   sizeof(memory->id)) != 0)
		tree->damage = OVERWRITTEN;
	while (offset) {
		struct rp_tree *header = take(collector, offset, rp_tree_size(tree->nr_events));

		if (!header)
			return;
		add_thread(collector, header, offset);
		offset = header->previous;
		free(header);
	}
}
