// SPDX-License-Identifier: GPL-2.0-only
/* Holds a count to the truth. A reason needs something that happened, so with no upset it is exact. */
#include <inttypes.h>

#include "scenario.h"

static bool says(const struct rawpmu_count *count, const char *words)
{
	return strstr(count->reason, words);
}

/* Where a whole CPU is counted for a task. A kernel thread may run there at any time. */
static bool may_have_had_company(const struct scenario *scenario, const struct truth *truth)
{
	bool sees_kernel_threads = false;

	for (size_t i = 0; i < scenario->nr_events; i++)
		sees_kernel_threads |= scenario->events[i].with_kernel;
	if (has_feature("follows") || scenario->target == CPUS)
		return false;
	return scenario->target != THREAD || truth->befell[SHORT_THREADS] || sees_kernel_threads;
}

static bool is_true(const struct scenario *scenario, const struct truth *truth,
		    const struct event *event, const struct rawpmu_count *count)
{
	bool through_perf = event->software || !strcmp(scenario->backend, "perf");
	bool evicted = truth->befell[EVICTION] && !event->software;
	bool lacked_core = event->small_core_only &&
			   (truth->ran_on_big_core || scenario->target == CPUS);

	if (says(count, "other tasks may have run"))
		return !event->software && may_have_had_company(scenario, truth);
	if (says(count, "went offline"))
		return through_perf && scenario->target == CPUS &&
		       (truth->befell[HOTPLUG] || truth->befell[SUSPEND]);
	if (says(count, "was suspended"))
		return through_perf && !event->software && truth->befell[SUSPEND];
	if (says(count, "setuid"))
		return truth->befell[PRIVILEGE] && scenario->target != CPUS &&
		       (through_perf || scenario->unprivileged);
	if (says(count, "pinned event took"))
		return through_perf && evicted;
	/* On Intel's version 6, perf cannot be kept off the module's counters. */
	if (says(count, "rewrote"))
		return !through_perf && evicted;
	if (says(count, "type of core that lacks"))
		return lacked_core;
	if (says(count, "on every core"))
		return lacked_core || (event->small_core_only && evicted);
	if (says(count, "before Linux 4.15"))
		return through_perf && has_feature("old-times") && !event->software &&
		       (event->takes_turns || evicted || scenario->resets);
	if (says(count, "took turns") || says(count, "never had a turn"))
		return (event->takes_turns || evicted) && !lacked_core;
	return false;
}

static bool is_in_range(const struct truth *truth, const struct event *event,
			const struct rawpmu_count *count)
{
	uint64_t known = truth->units * event->per_unit;

	if (count->quality == RAWPMU_DISTURBED || count->quality == RAWPMU_NOT_COUNTED)
		return true;
	if (count->quality == RAWPMU_EXACT && count->value < known)
		return false;
	/* What was missed is never made up. */
	return event->with_kernel || count->value < known + event->per_unit;
}

bool is_right_or_marked(const struct scenario *scenario, const struct truth *truth, size_t position,
			const struct rawpmu_count *count)
{
	const struct event *event = &scenario->events[position];
	const char *fault = NULL;

	if (!is_in_range(truth, event, count))
		fault = "a wrong value";
	else if ((count->quality == RAWPMU_EXACT) != !count->reason)
		fault = "a reason that does not go with its quality";
	else if (count->reason && !is_true(scenario, truth, event, count))
		fault = "a false reason";
	else if (count->time_running > count->time_enabled)
		fault = "more time running than enabled";
	if (fault)
		printf("# event %zu, %s, has %s: %" PRIu64 " for %" PRIu64 ", %s (%s)\n", position,
		       count->name, fault, count->value, truth->units * event->per_unit,
		       rawpmu_quality_name(count->quality), count->reason ?: "no reason");
	return !fault;
}
