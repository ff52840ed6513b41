// SPDX-License-Identifier: MIT
/* An open set: starting and stopping it, and what its counts are worth. */
#include <string.h>

#include "base/error.h"
#include "base/sized.h"
#include "count/handle.h"
#include "count/part.h"
#include "count/read.h"
#include "util/macros.h"

static int control(struct rawpmu_set *set, enum rp_op op)
{
	static const char *const verbs[] = { "start", "stop", "reset" };

	for (int i = 0; i < RP_PARTS; i++) {
		int err = rp_part_control(&set->parts[op == RP_STOP ? RP_PARTS - 1 - i : i], op);

		if (err == -EBUSY)
			return rp_fail(
				EBUSY,
				"the set's counters have been taken since it was opened; stop other sets, and see 'rawpmu info'");
		if (err)
			return rp_fail(-err, "cannot %s the set: %s", verbs[op], strerror(-err));
	}
	return 0;
}

int rawpmu_start(struct rawpmu_set *set)
{
	int err;

	if (rp_set_is_forked(set))
		return rp_fail_forked();
	if (set->started)
		return 0;
	rp_owner_allow(set, true);
	err = control(set, RP_START);
	if (err)
		control(set, RP_STOP);
	set->started = !err;
	return err;
}

int rawpmu_stop(struct rawpmu_set *set)
{
	int err;

	if (rp_set_is_forked(set))
		return rp_fail_forked();
	if (!set->started)
		return 0;
	err = control(set, RP_STOP);
	set->started = err;
	rp_owner_allow(set, false);
	return err;
}

int rawpmu_reset(struct rawpmu_set *set)
{
	return rp_set_is_forked(set) ? rp_fail_forked() : control(set, RP_RESET);
}

size_t rawpmu_size(const struct rawpmu_set *set)
{
	return set->size;
}

static const struct rp_member *find_member(const struct rawpmu_set *set, size_t event)
{
	if (event < set->size)
		return &set->members[event];
	rp_set_error("there is no event %zu in a set of %zu; they count from 0", event, set->size);
	return NULL;
}

const struct rawpmu_counter *rawpmu_counter(const struct rawpmu_set *set, size_t event)
{
	return find_member(set, event) ? set->members[event].handle : NULL;
}

const char *rawpmu_backend(const struct rawpmu_set *set)
{
	const struct rp_backend *backend = set->parts[RP_PART_ON_CORE].backend;

	return backend ? backend->name : "software";
}

const char *rawpmu_read_path(const struct rawpmu_set *set, size_t event)
{
	const struct rp_member *member = find_member(set, event);

	if (!member || !member->part)
		return "none";
	return member->sequence ? "register" : "system call";
}

int rawpmu_group(const struct rawpmu_set *set, size_t event)
{
	const struct rp_member *member = find_member(set, event);

	if (member && member->group == RP_NO_GROUP)
		return rp_fail(ENOENT, "'%s' uses none of the CPU's counters", member->name);
	return member ? member->group : -ENOENT;
}

int rawpmu_target(const struct rawpmu_set *set, size_t target)
{
	if (target < set->nr_targets)
		return set->targets[target].id;
	return rp_fail(ENOENT, "there is no target %zu in a set of %zu; they count from 0", target,
		       set->nr_targets);
}

static const char *why_not_counted(const struct rp_member *member, const struct rp_reading *reading)
{
	if (member->reason)
		return member->reason;
	if (reading->flags & RP_REJECTED)
		return "the core refused this event's code; check that it is for this model";
	if (reading->flags & RP_EVICTED)
		return "another pinned event took its counter; close that one, and start the set again";
	if (member->doubtful && reading->running && !reading->value)
		return "it stayed at 0, and the core's PMCEID register says that it is not implemented, as under an emulator; choose another event";
	if (reading->running || (!reading->enabled && !(reading->flags & RP_PARTIAL)))
		return NULL;
	if (reading->flags & RP_PARTIAL)
		return "it ran only on cores that lack this event; pin it to the other type";
	return "it never had a turn on a counter; measure for longer, or count fewer events";
}

static enum rawpmu_quality quality_of(const struct rp_reading *reading)
{
	if (reading->flags & RP_DISTURBED)
		return RAWPMU_DISTURBED;
	if (reading->flags & RP_PARTIAL)
		return RAWPMU_PARTIAL;
	return reading->running < reading->enabled ? RAWPMU_SCALED : RAWPMU_EXACT;
}

/* With no @target, over all of them. */
static int get_count(const struct rawpmu_set *set, const size_t *target, size_t event,
		     struct rawpmu_count *count)
{
	const struct rp_member *member = find_member(set, event);
	struct rp_reading reading = { 0 };
	struct rawpmu_count ours;
	int err = 0;

	if (!member || (target && rawpmu_target(set, *target) < 0))
		return -ENOENT;
	if (rp_set_is_forked(set))
		return rp_fail_forked();
	/* What is not the kernel's to count per target is the same for all. */
	if (member->part && (!target || member->part == &set->parts[RP_PART_USAGE]))
		err = rp_read_totals(member->part, member->index, 1, &reading);
	else if (member->part)
		err = rp_part_read(member->part, *target, member->index, 1, &reading);
	if (err)
		return rp_fail(-err, "cannot read '%s': %s", member->name, strerror(-err));

	ours = (struct rawpmu_count){
		.name = member->name,
		.reason = why_not_counted(member, &reading),
		.unit = member->unit,
		.value = reading.value,
		.time_enabled = reading.enabled,
		.time_running = reading.running,
		.mode = member->mode,
	};
	ours.quality = ours.reason ? RAWPMU_NOT_COUNTED : quality_of(&reading);
	return rp_struct_out(count, &ours, sizeof(ours));
}

int rawpmu_get_count(const struct rawpmu_set *set, size_t event, struct rawpmu_count *count)
{
	return get_count(set, NULL, event, count);
}

int rawpmu_get_target_count(const struct rawpmu_set *set, size_t target, size_t event,
			    struct rawpmu_count *count)
{
	return get_count(set, &target, event, count);
}

const char *rawpmu_quality_name(uint32_t quality)
{
	static const char *const names[] = {
		"exact", "scaled", "partial", "disturbed", "not-counted",
	};

	return quality < ARRAY_SIZE(names) ? names[quality] : "unknown";
}
