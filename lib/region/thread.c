// SPDX-License-Identifier: MIT
/* The life of a thread's recording: it starts at the first marker, again after a fork, and ends. */
#include <pthread.h>
#include <unistd.h>

#include "base/fork.h"
#include "region/recorder.h"
#include "util/system.h"

/* It has no current node and nothing in its cache, so every quick marker gives way to a slow one. */
static struct rp_recording no_recording;

__thread struct rp_recording *rp_recording = &no_recording;

/* What a fork leaves intact. */
static __thread struct {
	enum {
		NEW,
		STARTING,
		STARTED,
		FINISHED, /* it is exiting, or found no memory */
	} state;
	struct rawpmu_set *set; /* so that a child can close its parent's */
} this_thread;

static pthread_key_t exit_key;
static bool has_exit_key;

static struct rp_tree *new_tree(struct rp_recording *recording)
{
	struct rp_regions_header *header = rp_shared_header();
	struct rp_tree *tree = rp_shared_alloc(recording, rp_tree_size(recording->nr_events));

	if (!tree)
		return NULL;
	tree->process = getpid();
	tree->thread = rp_thread_id();
	tree->previous = __atomic_load_n(&header->last_tree, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(&header->last_tree, &tree->previous,
					    rp_shared_offset(tree), false, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		;
	return tree;
}

static struct rp_recording *new_recording(void)
{
	struct rp_recording *recording = rp_map_wiped_on_fork(sizeof(*recording),
							      sizeof(*recording));

	if (!recording)
		return NULL;
	recording->nr_events = rp_shared_header()->nr_events;
	rp_node_in(&recording->root)->stack = UINTPTR_MAX;
	recording->tree = new_tree(recording);
	if (recording->tree)
		return recording;
	rp_unmap_wiped(recording, sizeof(*recording));
	return NULL;
}

/* In a forked child, this frees what its parent had. */
static void free_recording(void)
{
	struct rp_recording *recording = rp_recording;

	rp_recording = &no_recording;
	rp_barrier();
	if (recording != &no_recording)
		rp_unmap_wiped(recording, sizeof(*recording));
	rawpmu_close(this_thread.set);
	this_thread.set = NULL;
}

/* Ends the calls that are under way, and checks the counters for the last time. */
static void finish(void *unused)
{
	struct rp_recording *recording = rp_recording;
	struct rp_node *current;

	if (recording->tree)
		recording->stale = true;
	current = rp_recording_pause(false);
	this_thread.state = FINISHED;
	if (current)
		rp_cut_short(recording, current, rp_node_in(&recording->root),
			     RP_NODE_THREAD_EXITED);
	else if (recording->tree)
		recording->tree->flags |= RP_TREE_STUCK;
	free_recording();
}

/* The thread that calls exit() runs no destructors of keys. A plugin may be unloaded, too. */
static void __attribute__((destructor)) finish_process(void)
{
	if (!has_exit_key)
		return;
	finish(NULL);
	pthread_key_delete(exit_key);
}

static void create_exit_key(void)
{
	has_exit_key = !pthread_key_create(&exit_key, finish);
}

/* Leaves it paused. Returns the root, or NULL. */
static __attribute__((noinline)) struct rp_node *start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	bool is_forked = this_thread.state == STARTED;
	struct rp_recording *recording;

	this_thread.state = STARTING;
	rp_barrier();
	free_recording();
	recording = new_recording();
	if (!recording) {
		__atomic_fetch_add(&rp_shared_header()->nr_lost_threads, 1, __ATOMIC_RELAXED);
		this_thread.state = FINISHED;
		return NULL;
	}
	pthread_once(&once, create_exit_key);
	if (has_exit_key)
		pthread_setspecific(exit_key, &this_thread);

	recording->is_forked = is_forked;
	rp_clocks_open(recording);
	this_thread.set = recording->set;
	rp_recording = recording;
	rp_barrier();
	this_thread.state = STARTED;
	return rp_node_in(&recording->root);
}

struct rp_node *rp_recording_pause(bool may_start)
{
	struct rp_recording *recording = rp_recording;
	struct rp_node *current = recording->current;

	if (current) {
		recording->current = NULL;
		rp_barrier();
		rp_clocks_stop(recording);
		return current;
	}
	/* One that has a tree is in the middle of a marker. A fork has wiped one that has none. */
	if (!may_start || recording->tree)
		return NULL;
	if (this_thread.state != NEW && this_thread.state != STARTED)
		return NULL;
	return start();
}

void rp_recording_resume(struct rp_node *current)
{
	struct rp_recording *recording = rp_recording;

	rp_clocks_resume(recording);
	rp_barrier();
	recording->current = current;
}
