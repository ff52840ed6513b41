// SPDX-License-Identifier: MIT
/* Packs events into groups, first fit. What fits is the back end's business. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "count/schedule.h"

/* A trial can cost system calls, so a group that has refused this many counts as full. */
#define MAX_REFUSALS 8

struct scheduler {
	struct rp_part *part;
	const struct rp_counters *counters;
	int nr_groups;
	size_t nr_pinned;
	struct rp_member *pinned[RAWPMU_MAX_EVENTS]; /* once they are placed */
	unsigned char refusals[RAWPMU_MAX_EVENTS];
};

size_t rp_group_members(const struct rp_part *part, int group, struct rp_member **members)
{
	size_t count = 0;

	for (size_t i = 0; i < part->nr_members; i++)
		if (part->members[i]->group == group)
			members[count++] = part->members[i];
	return count;
}

/* Tries a group beside the pinned events. */
static int try_group(const struct scheduler *scheduler, struct rp_member *const *group,
		     size_t count)
{
	size_t limit = scheduler->part->set->options.max_group_size, pinned = scheduler->nr_pinned;
	struct rp_member *all[RP_MAX_GROUP_SIZE];

	if (pinned + count > RP_MAX_GROUP_SIZE || (limit && count > limit))
		return 0;
	memcpy(all, scheduler->pinned, pinned * sizeof(struct rp_member *));
	memcpy(all + pinned, group, count * sizeof(struct rp_member *));
	return scheduler->counters->fits(scheduler->part, all, pinned + count, pinned);
}

static int fail_to_fit(const struct scheduler *scheduler, const char *left_out, size_t needed,
		       size_t room, const char *cure)
{
	char holder[RP_HOLDER_MAX];

	rp_set_error("'%s' does not fit: %zu counter%s needed at once, and %zu free%s", left_out,
		     needed, needed == 1 ? "" : "s", room,
		     scheduler->nr_pinned ? " beside the pinned events" : "");
	if (scheduler->counters->name_holder(scheduler->part, holder))
		return rp_fail(ENOSPC, "%s, as %s holds counters too; release those%s%s",
			       rawpmu_last_error(), holder, room ? ", or " : "", room ? cure : "");
	if (!room)
		cure = scheduler->nr_pinned ? "pin fewer" : "see 'rawpmu info'";
	return rp_fail(ENOSPC, "%s; %s", rawpmu_last_error(), cure);
}

static int refuse(const struct scheduler *scheduler, struct rp_member *const *members, size_t count,
		  const char *cure)
{
	struct rp_member *fitting[RAWPMU_MAX_EVENTS];
	const char *left_out = members[0]->name;
	size_t room = 0;

	for (size_t i = 0; i < count; i++) {
		int fits;

		fitting[room] = members[i];
		fits = try_group(scheduler, fitting, room + 1);
		if (fits < 0)
			return fits;
		if (!fits && room == i)
			left_out = members[i]->name;
		room += fits;
	}
	return fail_to_fit(scheduler, left_out, count, room, cure);
}

/* Events of other parts may stand between two that were joined. */
static bool is_joined(const struct rp_member *before, const struct rp_member *member)
{
	for (; member > before; member--)
		if (!member->wish->joined)
			return false;
	return true;
}

static size_t unit_size(const struct rp_part *part, size_t first)
{
	size_t end = first + 1;

	while (end < part->nr_members && is_joined(part->members[end - 1], part->members[end]))
		end++;
	return end - first;
}

static int try_to_join(struct scheduler *scheduler, int group, struct rp_member *const *unit,
		       size_t size)
{
	struct rp_member *members[RAWPMU_MAX_EVENTS];
	size_t count = rp_group_members(scheduler->part, group, members);
	int fits;

	memcpy(members + count, unit, size * sizeof(struct rp_member *));
	fits = try_group(scheduler, members, count + size);
	for (size_t i = 0; fits > 0 && i < size; i++)
		unit[i]->group = group;
	scheduler->refusals[group] += !fits;
	return fits;
}

/* The modifiers that any event in braces has are those of them all. */
static struct rp_wish wishes_of(struct rp_member *const *unit, size_t size)
{
	struct rp_wish all = { 0 };

	for (size_t i = 0; i < size; i++) {
		all.separate |= unit[i]->wish->separate;
		all.pinned |= unit[i]->wish->pinned;
		all.exclusive |= unit[i]->wish->exclusive;
		all.weak |= unit[i]->wish->weak;
	}
	return all;
}

/* Gives 1 if the unit has found a group, 0 if it fits in none, or a negative errno. */
static int find_group(struct scheduler *scheduler, struct rp_member *const *unit, size_t size)
{
	struct rp_wish wishes = wishes_of(unit, size);
	bool alone = wishes.separate || wishes.exclusive;
	int fits = 0;

	for (int group = 0; !fits && !alone && group < scheduler->nr_groups; group++)
		if (scheduler->refusals[group] < MAX_REFUSALS)
			fits = try_to_join(scheduler, group, unit, size);
	if (fits)
		return fits;

	fits = try_to_join(scheduler, scheduler->nr_groups, unit, size);
	if (fits > 0)
		scheduler->refusals[scheduler->nr_groups++] = alone ? MAX_REFUSALS : 0;
	return fits;
}

static int place(struct scheduler *scheduler, struct rp_member *const *unit, size_t size)
{
	int err = 0, fits = find_group(scheduler, unit, size);

	if (fits)
		return fits < 0 ? fits : 0;
	if (size == 1 || !wishes_of(unit, size).weak)
		return refuse(scheduler, unit, size, "split the group");
	for (size_t i = 0; !err && i < size; i++)
		err = place(scheduler, unit + i, 1);
	return err;
}

/* Pinned events make up group 0, unless there are no others. */
static int place_pinned(struct scheduler *scheduler)
{
	struct rp_part *part = scheduler->part;
	struct rp_member *pinned[RAWPMU_MAX_EVENTS];
	size_t count = 0, size;
	int fits;

	for (size_t first = 0; first < part->nr_members; first += size) {
		size = unit_size(part, first);
		if (!wishes_of(part->members + first, size).pinned)
			continue;
		memcpy(pinned + count, part->members + first, size * sizeof(struct rp_member *));
		count += size;
	}
	if (!count)
		return 0;
	fits = try_to_join(scheduler, 0, pinned, count);
	if (fits <= 0)
		return fits ? fits : refuse(scheduler, pinned, count, "pin fewer events");

	scheduler->refusals[scheduler->nr_groups++] = MAX_REFUSALS;
	scheduler->nr_pinned = count;
	memcpy(scheduler->pinned, pinned, count * sizeof(struct rp_member *));
	part->pins_first = count < part->nr_members;
	return 0;
}

static int place_in_turns(struct scheduler *scheduler)
{
	struct rp_part *part = scheduler->part;
	unsigned int limit = part->set->options.max_groups, nr_turns;
	int err = place_pinned(scheduler);
	size_t size;

	for (size_t first = 0; !err && first < part->nr_members; first += size) {
		size = unit_size(part, first);
		if (part->members[first]->group == RP_NO_GROUP)
			err = place(scheduler, part->members + first, size);
	}
	if (err)
		return err;
	nr_turns = scheduler->nr_groups - part->pins_first;
	if (limit && nr_turns > limit)
		return rp_fail(
			ENOSPC,
			"%u groups are needed, and max_groups allows %u; raise it, or count fewer events",
			nr_turns, limit);
	return scheduler->nr_groups;
}

int rp_schedule(struct rp_part *part, const struct rp_counters *counters)
{
	struct scheduler scheduler = { .part = part, .counters = counters };
	struct rp_wish wishes = wishes_of(part->members, part->nr_members);
	bool several = unit_size(part, 0) < part->nr_members;
	bool multiplex = rp_set_has(part->set, RAWPMU_MULTIPLEX);
	int fits;

	part->pins_first = false;
	if (several && wishes.separate && !multiplex)
		return rp_fail(ENOSPC,
			       "separate groups take turns; allow that with RAWPMU_MULTIPLEX");
	if (several && multiplex && (wishes.separate || wishes.pinned || wishes.exclusive))
		return place_in_turns(&scheduler);

	fits = try_to_join(&scheduler, 0, part->members, part->nr_members);
	if (fits)
		return fits;
	if (multiplex)
		return place_in_turns(&scheduler);
	return refuse(&scheduler, part->members, part->nr_members,
		      "count fewer events, or let them take turns with RAWPMU_MULTIPLEX");
}
