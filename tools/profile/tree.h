/* SPDX-License-Identifier: MIT */
/* A profile's stacks as a tree of frames. */
#ifndef TOOLS_PROFILE_TREE_H
#define TOOLS_PROFILE_TREE_H

#include "sampling/functions.h"
#include "stacks/stacks.h"

struct stack_tree {
	struct frame root;
	void *labels; /* for tsearch(): the names of frames that have no symbol */
};

void make_stack_tree(struct stack_tree *tree, const struct function_table *stacks);
void free_stack_tree(struct stack_tree *tree);

#endif
