// SPDX-License-Identifier: MIT
/*
 * A process's first marker: chooses the markers' code to suit the counters, and measures its cost.
 * A thread whose counters are read in another way still works, by slow markers.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "region/recorder.h"

#define PUBLISH(member, value) __atomic_store_n(&(member), value, __ATOMIC_RELEASE)

static const struct rp_markers *chosen;
static rp_probe_fn *probes[RP_MARKER_KINDS];

/* Of the thread that measured the costs. */
static struct {
	unsigned int manner;
	bool was_quick;
} calibrated[RP_MARKER_KINDS];

static void calibrate(enum rp_node_kind kind)
{
	sigset_t mask;

	calibrated[kind].manner = rp_manner_of_reads(rp_recording);
	calibrated[kind].was_quick = rp_recording->may_be_quick;
	rp_block_signals(&mask);
	rp_calibrate(rp_recording, kind, probes[kind]);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void calibrate_regions(void)
{
	calibrate(RP_NODE_REGION);
}

static void calibrate_functions(void)
{
	calibrate(RP_NODE_FUNCTION);
}

/* Other threads wait here while one calibrates, and its own probe passes straight through. */
void rp_need_costs(struct rp_recording *recording, enum rp_node_kind kind)
{
	static pthread_once_t regions = PTHREAD_ONCE_INIT, functions = PTHREAD_ONCE_INIT;

	if (recording->has_costs[kind])
		return;
	/* Another thread is a few stores away from that. If it is held up, try at the next marker. */
	if (!__atomic_load_n(&probes[kind], __ATOMIC_ACQUIRE))
		return;
	recording->has_costs[kind] = true;
	recording->may_be_quick = rp_markers_for(recording) == chosen && recording->set &&
				  !recording->always_slow && !recording->has_wrong_costs;
	if (kind == RP_NODE_REGION)
		pthread_once(&regions, calibrate_regions);
	else
		pthread_once(&functions, calibrate_functions);
	rp_apply_costs(recording, kind);
	if (!calibrated[kind].was_quick)
		recording->may_be_quick = false;
	if (rp_manner_of_reads(recording) != calibrated[kind].manner) {
		recording->has_wrong_costs = true;
		recording->stale = true;
		recording->may_be_quick = false;
	}
}

/* Returns the current node of the paused recording, or NULL. */
static struct rp_node *begin_attaching(void)
{
	struct rp_node *current = rp_recording_pause(true);
	const struct rp_markers *none = NULL;

	if (!current)
		return NULL;
	__atomic_compare_exchange_n(&chosen, &none, rp_markers_for(rp_recording), false,
				    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
	return current;
}

/* Only now that its table is complete can a probe run. */
static void finish_attaching(enum rp_node_kind kind, rp_probe_fn *probe, struct rp_node *current)
{
	PUBLISH(probes[kind], probe);
	rp_need_costs(rp_recording, kind);
	rp_recording_resume(current);
}

void rp_attach_markers(struct rawpmu_markers *markers, rp_probe_fn *probe)
{
	struct rp_node *current;

	if (!rp_shared_header()) {
		PUBLISH(markers->nobody_counts, 1);
		return;
	}
	current = begin_attaching();
	if (!current)
		return;
	/* These markers may be a new library's, where one that is gone had others. */
	rp_forget_addresses();
	/* Another thread may use a begin at once, so the ends come first. */
	PUBLISH(markers->end_literal, chosen->end);
	PUBLISH(markers->end, rp_end_text);
	PUBLISH(markers->begin_literal, chosen->begin);
	PUBLISH(markers->begin, rp_begin_text);
	PUBLISH(markers->reset, rp_region_reset);
	PUBLISH(markers->get, rp_region_get);
	finish_attaching(RP_NODE_REGION, probe, current);
}

void rp_attach_hooks(struct rp_markers *hooks, rp_probe_fn *probe)
{
	struct rp_node *current = NULL;

	if (rp_shared_header())
		current = begin_attaching();
	if (!current)
		return;
	PUBLISH(hooks->exit, chosen->exit);
	PUBLISH(hooks->enter, chosen->enter);
	finish_attaching(RP_NODE_FUNCTION, probe, current);
}

/* A process may hold several copies of the library. All use that of the hooks, if it is loaded. */
void rawpmu_markers_attach(struct rawpmu_markers *markers, void (*probe)(int as_text))
{
	int saved_errno = errno;
	__typeof__(rp_attach_markers) *preloaded = dlsym(RTLD_DEFAULT, "rawpmu_hooks_attach");

	/* Leaves no error behind for the program's own dlerror(). */
	dlerror();
	if (preloaded)
		preloaded(markers, probe);
	else
		rp_attach_markers(markers, probe);
	errno = saved_errno;
}
