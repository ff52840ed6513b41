// SPDX-License-Identifier: MIT
/*
 * The markers that quick.c cannot handle: a new path, a name given as text, the first after a
 * context switch, a new extreme, those past a limit, and those that do not nest.
 */
#include <errno.h>
#include <sys/param.h>

#include "region/recorder.h"

static const struct rp_cost *cost_of(size_t event, enum rp_node_kind kind, enum rp_way way)
{
	return &rp_costs[event].of[kind][way];
}

/* Takes a marker's cost out of the stopped clocks. */
static void discount(struct rp_recording *recording, enum rp_node_kind kind, enum rp_way way)
{
	for (size_t i = 0; i < recording->nr_events; i++)
		recording->clocks[i].stopped -= cost_of(i, kind, way)->outer;
}

/* The command takes out what quick markers add to a call, and this what slow ones add beyond that. */
static void end_call(struct rp_recording *recording, struct rp_node *node, enum rp_way way)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		struct rp_node_event *event = &node->events[i];
		int64_t spent = (int64_t)(recording->clocks[i].stopped - event->start);

		if (way != RP_QUICK)
			spent -= cost_of(i, node->kind, way)->inner;
		event->total += spent;
		event->least = MIN(event->least, spent);
		event->greatest = MAX(event->greatest, spent);
	}
	rp_time_end(node);
	node->calls++;
	rp_barrier();
	rp_node_set_idle(node);
}

void rp_cut_short(struct rp_recording *recording, struct rp_node *node, struct rp_node *ancestor,
		  unsigned int flag)
{
	for (; node != ancestor; node = node->parent) {
		node->flags |= flag;
		end_call(recording, node, RP_QUICK);
		recording->nr_pooled = 0;
	}
}

static void push_pooled(struct rp_recording *recording, uint64_t id)
{
	if (recording->nr_pooled < RP_POOLED_IDS)
		recording->pooled_ids[recording->nr_pooled] = id;
	recording->nr_pooled++;
}

static enum rp_way way_of_begin(struct rp_recording *recording, const struct rp_node *parent,
				const struct rp_marker *marker)
{
	const struct rp_cache_slot *slot = rp_cache_slot(recording, parent, marker->key,
							 marker->stack);

	if (marker->form != RP_TEXT && rp_slot_is_for(slot, parent, marker->key, marker->stack))
		return RP_STALE_BEGIN;
	return RP_UNKNOWN_BEGIN;
}

static void remember(struct rp_recording *recording, struct rp_node *node,
		     const struct rp_marker *marker)
{
	if (!rp_has_quick_form(recording, marker) ||
	    __atomic_load_n(&rp_process->nr_unloading, __ATOMIC_ACQUIRE))
		return;
	*rp_cache_slot(recording, node->parent, marker->key, marker->stack) =
		(struct rp_cache_slot){ marker->key, node->parent, marker->stack, node };
}

/* Returns the new current node. */
static struct rp_node *begin(struct rp_recording *recording, struct rp_node *parent,
			     const struct rp_marker *marker)
{
	enum rp_way way = way_of_begin(recording, parent, marker);
	enum rp_node_kind kind = rp_kind_of(marker->form);
	uint64_t id = rp_marker_id(marker);
	struct rp_node *node;

	rp_need_costs(recording, kind);
	discount(recording, kind, way);
	if (kind == RP_NODE_FUNCTION)
		parent = rp_find_caller(recording, parent, marker);
	if (recording->nr_pooled) {
		push_pooled(recording, id);
		return parent;
	}

	node = rp_node_get(recording, parent, marker, id);
	if (node->flags & RP_NODE_POOL)
		push_pooled(recording, id);
	else
		remember(recording, node, marker);
	rp_check_begin(recording, node, marker);
	if (kind == RP_NODE_FUNCTION) {
		node->stack = marker->stack;
		node->call_site = marker->call_site;
	} else {
		rp_time_begin(recording, node);
	}
	for (size_t i = 0; i < recording->nr_events; i++)
		node->events[i].start = recording->clocks[i].stopped + cost_of(i, kind, way)->inner;
	return node;
}

/* Ends the innermost pooled call of that name, with any inside it. Returns whether there is one. */
static bool pop_pooled(struct rp_recording *recording, struct rp_node *pool, uint64_t id)
{
	if (recording->nr_pooled > RP_POOLED_IDS) {
		recording->nr_pooled--;
		return true;
	}
	for (size_t depth = recording->nr_pooled; depth > 0; depth--) {
		if (recording->pooled_ids[depth - 1] != id)
			continue;
		if (depth != recording->nr_pooled)
			pool->flags |= RP_NODE_NOT_ENDED;
		recording->nr_pooled = depth - 1;
		return true;
	}
	return false;
}

/* After a longjmp() within a recursion, the innermost call of a function is not the one that ends. */
static bool is_same_call(const struct rp_node *node, const struct rp_marker *marker)
{
	if (marker->form != RP_FUNCTION)
		return true;
	return node->call_site == marker->call_site && marker->stack <= node->parent->stack;
}

/* The call that a marker ends, or NULL. */
static struct rp_node *find_call(struct rp_node *current, const struct rp_marker *marker,
				 uint64_t id)
{
	struct rp_node *innermost = NULL;

	for (struct rp_node *node = current; node->parent; node = node->parent) {
		if (!rp_node_matches(node, marker, id))
			continue;
		if (is_same_call(node, marker))
			return node;
		if (!innermost)
			innermost = node;
	}
	return innermost;
}

static void note_stray_end(struct rp_recording *recording, struct rp_node *current,
			   const struct rp_marker *marker, uint64_t id)
{
	if (recording->is_forked && !current->parent)
		return;
	if (recording->nr_pooled)
		current->flags |= RP_NODE_NOT_BEGUN;
	else
		rp_node_get(recording, current, marker, id)->flags |= RP_NODE_NOT_BEGUN;
}

/* Returns the node whose call is now to be ended, or NULL. */
static struct rp_node *match_end(struct rp_recording *recording, struct rp_node *current,
				 const struct rp_marker *marker)
{
	uint64_t id = rp_marker_id(marker);
	struct rp_node *node;

	if (pop_pooled(recording, current, id))
		return recording->nr_pooled ? NULL : current;
	node = find_call(current, marker, id);
	if (!node) {
		note_stray_end(recording, current, marker, id);
		return NULL;
	}
	rp_cut_short(recording, current, node, RP_NODE_NOT_ENDED);
	/* The end's literal may lie at another address than the begin's. */
	if (rp_has_quick_form(recording, marker))
		node->key = marker->key;
	return node;
}

static enum rp_way way_of_end(const struct rp_node *current, const struct rp_marker *marker)
{
	if (marker->form == RP_TEXT)
		return RP_TEXT_END;
	if (current->key == marker->key)
		return RP_STALE_END;
	return RP_UNKNOWN_END;
}

/* Returns the new current node. */
static struct rp_node *end(struct rp_recording *recording, struct rp_node *current,
			   const struct rp_marker *marker)
{
	enum rp_way way = way_of_end(current, marker);
	struct rp_node *node = match_end(recording, current, marker);

	if (node)
		end_call(recording, node, way);
	discount(recording, rp_kind_of(marker->form), way);
	return node ? node->parent : current;
}

void rp_slow_begin(const struct rp_marker *marker)
{
	int saved_errno = errno;
	struct rp_node *current = rp_recording_pause(true);

	if (current)
		rp_recording_resume(begin(rp_recording, current, marker));
	else
		rp_note_lost_marker(marker);
	errno = saved_errno;
}

void rp_slow_end(const struct rp_marker *marker)
{
	int saved_errno = errno;
	struct rp_node *current = rp_recording_pause(true);

	if (current)
		rp_recording_resume(end(rp_recording, current, marker));
	else
		rp_note_lost_marker(marker);
	errno = saved_errno;
}

void rp_extreme_end(struct rp_recording *recording, struct rp_node *node)
{
	int saved_errno = errno;

	end_call(recording, node, RP_EXTREME_END);
	discount(recording, node->kind, RP_EXTREME_END);
	rp_recording_resume(node->parent);
	errno = saved_errno;
}

void rp_begin_text(const char *name)
{
	rp_slow_begin(&(struct rp_marker){ RP_TEXT, name, __builtin_return_address(0),
					   (uintptr_t)__builtin_dwarf_cfa() });
}

void rp_end_text(const char *name)
{
	rp_slow_end(&(struct rp_marker){ RP_TEXT, name });
}
