// SPDX-License-Identifier: MIT
/* Packs events into groups, first fit. What fits is the back end's business. */
#include <string.h>

#include "base/error.h"
#include "count/schedule.h"

/* A trial can cost system calls, so a group that has refused this many counts as full. */
#define MAX_REFUSALS 8

struct scheduler {
	struct rp_part *part;
	rp_fits_fn *fits;
	int nr_groups;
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

static int try_group(const struct scheduler *scheduler, struct rp_member *const *group,
		     size_t count)
{
	size_t limit = scheduler->part->set->options.max_group_size;

	if (count > RP_MAX_GROUP_SIZE || (limit && count > limit))
		return 0;
	return scheduler->fits(scheduler->part, group, count);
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
	return rp_fail(ENOSPC, "'%s' does not fit: %zu counter%s needed at once, and %zu free; %s",
		       left_out, count, count == 1 ? "" : "s", room,
		       room ? cure : "close other sets, and see 'rawpmu info'");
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

static int place(struct scheduler *scheduler, struct rp_member *const *unit, size_t size)
{
	bool separate = unit[0]->wish->separate;
	int fits = 0;

	for (int group = 0; !fits && !separate && group < scheduler->nr_groups; group++)
		if (scheduler->refusals[group] < MAX_REFUSALS)
			fits = try_to_join(scheduler, group, unit, size);
	if (fits)
		return fits < 0 ? fits : 0;

	if (separate)
		scheduler->refusals[scheduler->nr_groups] = MAX_REFUSALS;
	fits = try_to_join(scheduler, scheduler->nr_groups++, unit, size);
	if (!fits)
		return refuse(scheduler, unit, size, "split the group");
	return fits < 0 ? fits : 0;
}

static bool wants_several_groups(const struct rp_part *part)
{
	for (size_t i = 0; i < part->nr_members; i++)
		if (part->members[i]->wish->separate)
			return unit_size(part, 0) < part->nr_members;
	return false;
}

static int place_together(struct scheduler *scheduler)
{
	struct rp_part *part = scheduler->part;
	int fits = try_to_join(scheduler, 0, part->members, part->nr_members);

	if (fits || rp_set_has(part->set, RAWPMU_MULTIPLEX))
		return fits;
	return refuse(scheduler, part->members, part->nr_members,
		      "count fewer events, or let them take turns with RAWPMU_MULTIPLEX");
}

int rp_schedule(struct rp_part *part, rp_fits_fn *fits)
{
	struct scheduler scheduler = { .part = part, .fits = fits };
	unsigned int limit = part->set->options.max_groups;
	size_t size;
	int err = 0;

	if (!wants_several_groups(part)) {
		int nr_groups = place_together(&scheduler);

		if (nr_groups)
			return nr_groups;
	} else if (!rp_set_has(part->set, RAWPMU_MULTIPLEX)) {
		return rp_fail(ENOSPC,
			       "separate groups take turns; allow that with RAWPMU_MULTIPLEX");
	}

	for (size_t first = 0; !err && first < part->nr_members; first += size) {
		size = unit_size(part, first);
		err = place(&scheduler, part->members + first, size);
	}
	if (!err && limit && (unsigned int)scheduler.nr_groups > limit)
		return rp_fail(
			ENOSPC,
			"%d groups are needed, and max_groups allows %u; raise it, or count fewer events",
			scheduler.nr_groups, limit);
	return err ? err : scheduler.nr_groups;
}
