// SPDX-License-Identifier: MIT
/* Notices, from a begin's stack pointer and call site, that the program has not simply made a call. */
#include "region/recorder.h"

#define LARGEST_FUNCTION 65536 /* bytes, as far as finding a caller goes */
#define LONGEST_PROLOGUE 256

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

/* Of the functions from @node up, the innermost that starts nearest below a call site; or NULL. */
static const struct rp_node *find_by_call_site(const struct rp_node *node, const void *call_site)
{
	uintptr_t nearest = LARGEST_FUNCTION;
	const struct rp_node *found = NULL;

	for (; node->parent; node = node->parent) {
		uintptr_t distance = (uintptr_t)call_site - (uintptr_t)node->id;

		if (node->kind == RP_NODE_FUNCTION && distance < nearest) {
			nearest = distance;
			found = node;
		}
	}
	return found;
}

/* A new frame that is larger than those that a jump has left hides them, but its call site tells. */
static struct rp_node *skip_hidden_frames(struct rp_node *caller, const struct rp_marker *marker)
{
	const struct rp_node *found = find_by_call_site(caller, marker->call_site);

	if (!found || caller->call_site == marker->call_site)
		return caller;
	for (struct rp_node *node = caller; node->parent; node = node->parent)
		if (node->kind == RP_NODE_FUNCTION && node->stack < found->stack)
			caller = node->parent;
	return caller;
}

struct rp_node *rp_find_caller(struct rp_recording *recording, struct rp_node *current,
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
	if (caller == current || rp_is_on_signal_stack())
		return current;
	caller = skip_hidden_frames(caller, marker);
	rp_cut_short(recording, current, caller, RP_NODE_NOT_ENDED);
	return caller;
}

/*
 * In a recursion, the code does not tell which of its frames made the call. And a function that seems
 * inlined, but calls its hook from its own code, may have been called from the same place after a jump.
 */
static bool is_called_by(const struct rp_node *parent, const struct rp_marker *marker)
{
	const struct rp_node *found, *further_out;

	if (parent->kind != RP_NODE_FUNCTION)
		return false;
	if (marker->call_site == parent->call_site && marker->stack == parent->stack)
		return parent->id != (uintptr_t)marker->key &&
		       (uintptr_t)marker->hook_site - (uintptr_t)marker->key > LONGEST_PROLOGUE;
	found = find_by_call_site(parent, marker->call_site);
	if (!found || found->stack != parent->stack)
		return false;
	further_out = find_by_call_site(found->parent, marker->call_site);
	return !further_out || further_out->id != found->id;
}

/*
 * A region inside another of its name should have a deeper frame, or have been inlined at another
 * call site. Otherwise the first one's function has returned, or is a coroutine that is suspended.
 */
static void check_recursion(struct rp_node *node, const struct rp_marker *marker)
{
	struct rp_node *outer = node->parent;

	while (outer->parent && !rp_node_matches(outer, marker, node->id))
		outer = outer->parent;
	if (!outer->parent || marker->stack < rp_notes_of(outer)->highest_stack)
		return;
	if (marker->stack == rp_notes_of(outer)->highest_stack &&
	    marker->call_site != outer->call_site)
		return;
	outer->flags |= RP_NODE_BEGUN_AGAIN;
}

void rp_check_begin(struct rp_recording *recording, struct rp_node *node,
		    const struct rp_marker *marker)
{
	if (!rp_is_own_stack(&recording->stack, marker->stack)) {
		if (!rp_is_on_signal_stack())
			rp_flag_tree(recording->tree, RP_TREE_FIBERS);
		return;
	}
	if (marker->form == RP_FUNCTION) {
		if (!is_called_by(node->parent, marker))
			node->flags |= RP_NODE_INDIRECT;
		return;
	}
	check_recursion(node, marker);
	if (marker->stack >= rp_notes_of(node)->highest_stack) {
		rp_notes_of(node)->highest_stack = marker->stack;
		node->call_site = marker->call_site;
	}
}
