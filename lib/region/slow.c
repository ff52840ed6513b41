// SPDX-License-Identifier: MIT
/*
 * The markers that quick.c cannot handle: a new path, a name given as text, the first after a
 * context switch, those past a limit, and those that do not nest.
 */
#include <errno.h>
#include <signal.h>

#include "region/recorder.h"

#define LARGEST_FUNCTION 65536 /* bytes, as far as finding a caller goes */

/* Takes a marker's cost out of the stopped clocks. */
static void discount(struct rp_recording *recording, size_t event, const struct rp_cost *cost)
{
	recording->clocks[event].stopped -= cost->outer;
}

/* Ends a node's call. Its markers have added @excess more to it than quick ones would, by event. */
static void end_call(struct rp_recording *recording, struct rp_node *node, const int64_t *excess)
{
	for (size_t i = 0; i < recording->nr_events; i++)
		rp_add_call(&node->events[i],
			    recording->clocks[i].stopped - node->events[i].start - excess[i]);
	node->calls++;
	rp_barrier();
	node->events[0].start = 0;
}

void rp_cut_short(struct rp_recording *recording, struct rp_node *node, struct rp_node *ancestor,
		  unsigned int flag)
{
	static const int64_t no_excess[RP_REGIONS_MAX_EVENTS];

	for (; node != ancestor; node = node->parent) {
		node->flags |= flag;
		end_call(recording, node, no_excess);
		recording->nr_pooled = 0;
	}
}

static bool is_on_signal_stack(void)
{
	stack_t stack;

	return !sigaltstack(NULL, &stack) && stack.ss_flags & SS_ONSTACK;
}

/*
 * Whether a function that is being entered lies where @node's did, or higher. An inlined one shares
 * its caller's stack pointer, but also its call site.
 */
static bool is_displaced(const struct rp_node *node, const struct rp_marker *marker, bool jumped)
{
	if (marker->stack != node->stack)
		return marker->stack > node->stack;
	if (marker->call_site != node->call_site)
		return true;
	return jumped && node->id == (uintptr_t)marker->key;
}

/*
 * A new frame that is larger than those that a jump has left hides them. So after a jump, take the
 * function that starts nearest below the call site for the caller.
 */
static struct rp_node *find_by_call_site(struct rp_node *caller, const struct rp_marker *marker)
{
	uintptr_t nearest = LARGEST_FUNCTION, stack = 0;

	if (caller->call_site == marker->call_site)
		return caller;
	for (const struct rp_node *node = caller; node->parent; node = node->parent) {
		uintptr_t distance = (uintptr_t)marker->call_site - (uintptr_t)node->id;

		if (node->kind == RP_NODE_FUNCTION && distance < nearest) {
			nearest = distance;
			stack = node->stack;
		}
	}
	for (struct rp_node *node = caller; node->parent; node = node->parent)
		if (node->kind == RP_NODE_FUNCTION && node->stack < stack)
			caller = node->parent;
	return caller;
}

/* Ends the functions that a longjmp() has left without their hooks. Returns the real caller. */
static struct rp_node *find_caller(struct rp_recording *recording, struct rp_node *current,
				   const struct rp_marker *marker)
{
	struct rp_node *caller = current;

	for (struct rp_node *node = current; node->parent; node = node->parent) {
		if (node->kind != RP_NODE_FUNCTION)
			continue;
		if (!is_displaced(node, marker, caller != current))
			break;
		caller = node->parent;
	}
	if (caller == current || is_on_signal_stack())
		return current;
	caller = find_by_call_site(caller, marker);
	rp_cut_short(recording, current, caller, RP_NODE_NOT_ENDED);
	return caller;
}

static void push_pooled(struct rp_recording *recording, uint64_t id)
{
	if (recording->nr_pooled < RP_POOLED_IDS)
		recording->pooled_ids[recording->nr_pooled] = id;
	recording->nr_pooled++;
}

/* Returns the new current node. */
static struct rp_node *begin(struct rp_recording *recording, struct rp_node *parent,
			     const struct rp_marker *marker)
{
	enum rp_node_kind kind = rp_kind_of(marker->form);
	uint64_t id = rp_marker_id(marker);
	struct rp_node *node;

	rp_need_costs(recording, kind);
	for (size_t i = 0; i < recording->nr_events; i++)
		discount(recording, i, &rp_costs[i].slow_begin[kind]);
	if (kind == RP_NODE_FUNCTION)
		parent = find_caller(recording, parent, marker);
	if (recording->nr_pooled) {
		push_pooled(recording, id);
		return parent;
	}

	node = rp_node_get(recording, parent, marker, id);
	if (node->flags & RP_NODE_POOL)
		push_pooled(recording, id);
	else if (rp_has_quick_form(recording, marker))
		*rp_cache_slot(recording, parent,
			       marker->key) = (struct rp_cache_slot){ marker->key, parent, node };
	if (node->kind == RP_NODE_FUNCTION) {
		node->stack = marker->stack;
		node->call_site = marker->call_site;
	}
	for (size_t i = 0; i < recording->nr_events; i++)
		node->events[i].start = recording->clocks[i].stopped +
					rp_costs[i].slow_begin[kind].inner;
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

/* Returns the new current node. */
static struct rp_node *end(struct rp_recording *recording, struct rp_node *current,
			   const struct rp_marker *marker)
{
	struct rp_node *node = match_end(recording, current, marker);
	int64_t excess[RP_REGIONS_MAX_EVENTS];

	for (size_t i = 0; i < recording->nr_events; i++)
		excess[i] = rp_costs[i].slow_end[marker->form].inner;
	if (node)
		end_call(recording, node, excess);
	for (size_t i = 0; i < recording->nr_events; i++)
		discount(recording, i, &rp_costs[i].slow_end[marker->form]);
	return node ? node->parent : current;
}

void rp_slow_begin(const struct rp_marker *marker)
{
	int saved_errno = errno;
	struct rp_node *current = rp_recording_pause(true);

	if (current)
		rp_recording_resume(begin(rp_recording, current, marker));
	errno = saved_errno;
}

void rp_slow_end(const struct rp_marker *marker)
{
	int saved_errno = errno;
	struct rp_node *current = rp_recording_pause(true);

	if (current)
		rp_recording_resume(end(rp_recording, current, marker));
	errno = saved_errno;
}

void rp_begin_text(const char *name)
{
	rp_slow_begin(&(struct rp_marker){ RP_TEXT, name });
}

void rp_end_text(const char *name)
{
	rp_slow_end(&(struct rp_marker){ RP_TEXT, name });
}
