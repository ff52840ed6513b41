// SPDX-License-Identifier: MIT
/* What is the same for every back end: membership, and the stops and resets that one lacks. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "count/handle.h"
#include "count/part.h"

bool rp_is_tolerable(int err)
{
	return err == -EOPNOTSUPP || err == -ENODEV || err == -EACCES || err == -EBUSY;
}

int rp_member_give_up(struct rp_member *member, int err)
{
	member->error = err;
	free(member->reason);
	member->reason = strdup(rawpmu_last_error());
	return member->reason ? 0 : rp_no_memory();
}

int rp_fail_no_target(const struct rawpmu_set *set, size_t target)
{
	if (set->on_cpus)
		return rp_fail(ESRCH, "there is no CPU %d online; see 'lscpu'",
			       set->targets[target].id);
	return rp_fail(ESRCH, "there is no thread %d; see 'ps -eL'", set->targets[target].id);
}

static void leave(struct rp_member *member)
{
	member->part = NULL;
	member->group = RP_NO_GROUP;
	member->doubtful = false;
	member->sequence = NULL;
	member->handle = &member->set->plain[member - member->set->members];
}

int rp_part_prepare(struct rp_part *part,
		    int (*prepare)(struct rp_part *part, struct rp_member *member))
{
	size_t kept = 0;
	int err = 0;

	for (size_t i = 0; i < part->nr_members; i++) {
		struct rp_member *member = part->members[i];

		member->index = kept;
		err = prepare(part, member);
		if (!err) {
			part->members[i] = part->members[kept];
			part->members[kept++] = member;
			continue;
		}
		if (!part->tolerant || !rp_is_tolerable(err))
			return err;
		if (rp_member_give_up(member, err))
			return -ENOMEM;
		leave(member);
	}
	part->nr_members = kept;
	return kept ? 0 : err;
}

static int take_raw(const struct rp_part *part, size_t target, struct rp_reading *readings)
{
	memset(readings, 0, part->nr_members * sizeof(*readings));
	return part->backend->read(part, target, 0, part->nr_members, readings);
}

static void add(struct rp_reading *sum, const struct rp_reading *to, const struct rp_reading *from)
{
	/* A reset may overtake another thread's read. */
	sum->value += to->value > from->value ? to->value - from->value : 0;
	sum->enabled += to->enabled > from->enabled ? to->enabled - from->enabled : 0;
	sum->running += to->running > from->running ? to->running - from->running : 0;
	sum->flags |= to->flags;
}

static bool is_held(const struct rp_part *part)
{
	return part->runs_freely && !part->set->started;
}

static int move_window(struct rp_part *part, size_t target, enum rp_op op)
{
	struct rp_reading *zero = part->zero + target * part->nr_members;
	struct rp_reading *held = part->held + target * part->nr_members;
	struct rp_reading now[RAWPMU_MAX_EVENTS];
	int err = take_raw(part, target, now);

	for (size_t i = 0; !err && i < part->nr_members; i++) {
		if (op == RP_START)
			add(&zero[i], &now[i], &held[i]);
		else if (op == RP_RESET)
			zero[i] = now[i];
		held[i] = now[i];
	}
	return err;
}

static int move_windows(struct rp_part *part, enum rp_op op)
{
	int err = 0;

	for (size_t target = 0; !err && target < part->set->nr_targets; target++)
		err = move_window(part, target, op);
	return err;
}

/* Resetting a running event of perf's would leave its page with an offset of the wrong sign. */
static int reset_while_stopped(struct rp_part *part)
{
	int err = part->backend->control(part, RP_STOP);

	if (!err)
		err = part->backend->control(part, RP_RESET);
	if (!err)
		err = move_windows(part, RP_RESET);
	return !err && part->set->started ? part->backend->control(part, RP_START) : err;
}

int rp_part_control(struct rp_part *part, enum rp_op op)
{
	if (!part->backend)
		return 0;
	if (part->runs_freely)
		return move_windows(part, op);
	if (op == RP_RESET && part->keeps_history)
		return reset_while_stopped(part);
	return part->backend->control(part, op);
}

int rp_part_read(const struct rp_part *part, size_t target, size_t first, size_t count,
		 struct rp_reading *readings)
{
	static const struct rp_reading nothing;
	size_t at = target * part->nr_members + first;
	struct rp_reading now[count];
	int err = 0;

	memset(now, 0, sizeof(now));
	if (is_held(part))
		memcpy(now, part->held + at, sizeof(now));
	else
		err = part->backend->read(part, target, first, count, now);
	for (size_t i = 0; !err && i < count; i++)
		add(&readings[i], &now[i], part->zero ? &part->zero[at + i] : &nothing);
	return err;
}

static int open_windows(struct rp_part *part)
{
	size_t count = part->set->nr_targets * part->nr_members;
	int err;

	if (!part->keeps_history && !part->runs_freely)
		return 0;
	part->zero = calloc(2 * count, sizeof(*part->zero));
	if (!part->zero)
		return rp_no_memory();
	part->held = part->zero + count;
	err = part->runs_freely ? move_windows(part, RP_RESET) : 0;
	return err ? rp_fail(-err, "cannot read the new counters: %s", strerror(-err)) : 0;
}

int rp_part_open(struct rp_part *part, const struct rp_backend *backend, bool tolerant,
		 bool (*wanted)(const struct rp_member *member))
{
	struct rawpmu_set *set = part->set;
	int err;

	part->members = calloc(set->size, sizeof(struct rp_member *));
	if (!part->members)
		return rp_no_memory();
	for (struct rp_member *member = set->members; member < set->members + set->size; member++) {
		if (member->part || !wanted(member))
			continue;
		member->part = part;
		part->members[part->nr_members++] = member;
	}
	if (!part->nr_members) {
		rp_part_close(part, false);
		return 0;
	}

	part->backend = backend;
	part->tolerant = tolerant;
	err = backend->open(part);
	if (!err)
		err = open_windows(part);
	if (err)
		rp_part_close(part, false);
	return err;
}

void rp_part_close(struct rp_part *part, bool forked)
{
	for (size_t i = 0; i < part->nr_members; i++)
		leave(part->members[i]);
	rp_areas_free(part->areas, forked);
	if (part->state)
		part->backend->close(part, forked);
	free(part->members);
	free(part->zero);
	*part = (struct rp_part){ .set = part->set };
}
