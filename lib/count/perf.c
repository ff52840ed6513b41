// SPDX-License-Identifier: MIT
/* The perf back end: a descriptor for each variant of each event, on each target. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "control/control.h"
#include "count/handle.h"
#include "count/part.h"
#include "count/perf-event.h"
#include "count/schedule.h"
#include "count/stub.h"

#define NONE (-1)

/* The widths that the inline read and its stub sign-extend from. */
#ifdef __x86_64__
#define READABLE_WIDTH 48
#else
#define READABLE_WIDTH 32
#endif

/* A group cannot be read while a child that has inherited it is halfway through its exit. */
#define READ_ATTEMPTS 1000

struct link {
	int leader, next; /* variants of the same group; @next is NONE for the last */
};

struct perf {
	struct rp_variants variants;
	unsigned int nr_pmus; /* that share its targets' time; 0 off the core */
	struct link *links; /* by variant */
	int *fds; /* by target and variant; NONE where a variant is not for a target */
	int anchor; /* see anchor_on_self() */
	uint64_t *last; /* by variant, where groups are pinned: what to say if they are evicted */
};

struct group_values {
	uint64_t count, enabled, running;
	uint64_t values[RP_MAX_GROUP_SIZE];
};

static int *fds_of(const struct perf *perf, size_t target)
{
	return perf->fds + target * perf->variants.count;
}

static int prepare(struct rp_part *part, struct rp_member *member)
{
	return rp_perf_add_variants(&((struct perf *)part->state)->variants, member);
}

static bool is_among(size_t index, struct rp_member *const *group, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (group[i]->index == index)
			return true;
	return false;
}

/* Opening checks a group only against an empty PMU. Pinning it also allows for the watchdog. */
static int fits_on_core(const struct perf *perf, int core, struct rp_member *const *group,
			size_t count)
{
	int fds[RP_MAX_GROUP_SIZE], fits = 1;
	struct group_values values;
	size_t opened = 0;

	for (size_t i = 0; fits > 0 && i < perf->variants.count; i++) {
		struct perf_event_attr attr = perf->variants.all[i].attr;
		int fd;

		if (perf->variants.all[i].core != core ||
		    !is_among(perf->variants.all[i].member, group, count))
			continue;
		attr.inherit = 0;
		attr.pinned = attr.disabled = !opened;
		fd = rp_perf_open_on_self(&attr, opened ? fds[0] : NONE);
		if (fd >= 0)
			fds[opened++] = fd;
		else
			fits = fd == -EINVAL || fd == -ENOSPC ? 0 : rp_perf_fail(fd, group[0], 0);
	}
	if (fits > 0 && opened)
		fits = !ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0) &&
		       read(fds[0], &values, sizeof(values)) > 0;
	while (opened)
		close(fds[--opened]);
	return fits;
}

static int fits(const struct rp_part *part, struct rp_member *const *group, size_t count)
{
	unsigned int nr_cores;
	int verdict = 1;

	rp_cores(&nr_cores);
	for (unsigned int core = 0; verdict > 0 && core < nr_cores; core++)
		verdict = fits_on_core(part->state, (int)core, group, count);
	if (!verdict && count == 1 && group[0] == part->members[0])
		return rp_fail(
			EBUSY,
			"perf has no counter free for '%s', as others hold them all; see the holder in 'rawpmu info'",
			group[0]->name);
	return verdict;
}

static void link_groups(struct rp_part *part)
{
	struct perf *perf = part->state;
	const struct rp_variant *all = perf->variants.all;

	for (int i = 0; i < (int)perf->variants.count; i++) {
		perf->links[i] = (struct link){ i, NONE };
		for (int before = i - 1; all[i].core >= 0 && before >= 0; before--) {
			if (all[before].core != all[i].core ||
			    part->members[all[before].member]->group !=
				    part->members[all[i].member]->group)
				continue;
			perf->links[i].leader = perf->links[before].leader;
			perf->links[before].next = i;
			break;
		}
	}
}

static void print_attr(const struct rp_member *member, const struct perf_event_attr *attr)
{
	fprintf(stderr,
		"rawpmu: %s: perf group=%d mode=%s type=%u config=%#" PRIx64 " config1=%#" PRIx64
		" config2=%#" PRIx64 " pinned=%d inherit=%d\n",
		member->name, member->group, rawpmu_mode_name(member->mode), attr->type,
		(uint64_t)attr->config, (uint64_t)attr->config1, (uint64_t)attr->config2,
		(int)attr->pinned, (int)attr->inherit);
}

static void close_fds(int *fds, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fds[i] != NONE)
			close(fds[i]);
		fds[i] = NONE;
	}
}

static int open_target(struct rp_part *part, size_t target)
{
	const struct rawpmu_set *set = part->set;
	struct perf *perf = part->state;
	int *fds = fds_of(perf, target);

	for (size_t i = 0; i < perf->variants.count; i++) {
		const struct rp_variant *variant = &perf->variants.all[i];
		bool leads = perf->links[i].leader == (int)i;
		struct perf_event_attr attr = variant->attr;
		int fd;

		if (!rp_variant_suits(variant, set, target))
			continue;
		attr.disabled = leads;
		attr.pinned = leads && perf->last;
		attr.enable_on_exec = leads && rp_set_has(set, RAWPMU_FROM_EXEC);
		if (!target && rp_set_has(set, RAWPMU_DEBUG))
			print_attr(part->members[variant->member], &attr);
		fd = rp_perf_open(&attr, set, target, leads ? NONE : fds[perf->links[i].leader]);
		if (fd == -ESRCH && set->targets[target].may_be_gone) {
			close_fds(fds, i);
			return 0;
		}
		if (fd < 0)
			return rp_perf_fail(fd, part->members[variant->member], target);
		fds[i] = fd;
	}
	return 0;
}

/* An event that cannot be mapped, or whose page forbids it, is still read by read(2). */
static void map_registers(struct rp_part *part)
{
	struct perf *perf = part->state;

	for (size_t i = 0; i < perf->variants.count; i++) {
		struct rp_area *area = perf->variants.all[i].readable ?
					       rp_area_new(part, perf->fds[i]) :
					       NULL;
		const struct perf_event_mmap_page *page = area ? area->page : NULL;

		if (page && page->cap_user_rdpmc && page->pmc_width == READABLE_WIDTH)
			rp_area_attach(area, 0, part->members[perf->variants.all[i].member],
				       rp_perf_stub());
	}
}

/*
 * perf may swap the events of a parent and its child where they are all alike. The child's exec
 * would then spend the originals' enable_on_exec, and later children would count nothing.
 */
static int anchor_on_self(struct rp_part *part)
{
	struct perf *perf = part->state;
	struct perf_event_attr attr = perf->variants.all[0].attr;

	attr.inherit = 0;
	perf->anchor = rp_perf_open_on_self(&attr, NONE);
	return perf->anchor < 0 ? rp_perf_fail(perf->anchor, part->members[0], 0) : 0;
}

static int open_targets(struct rp_part *part, int nr_groups)
{
	const struct rawpmu_set *set = part->set;
	struct perf *perf = part->state;
	size_t count = perf->variants.count;
	/* A raw read cannot be scaled, so a set that fits must not be made to take turns. */
	bool pinned = set->own && nr_groups == 1 && !rp_set_has(set, RAWPMU_MULTIPLEX);
	int err = 0;

	perf->links = calloc(count, sizeof(*perf->links));
	perf->last = pinned ? calloc(count, sizeof(*perf->last)) : NULL;
	if (!perf->links || (pinned && !perf->last))
		return rp_no_memory();
	perf->fds = calloc(set->nr_targets * count, sizeof(*perf->fds));
	if (!perf->fds)
		return rp_no_memory();
	memset(perf->fds, NONE, set->nr_targets * count * sizeof(*perf->fds));

	link_groups(part);
	for (size_t target = 0; !err && target < set->nr_targets; target++)
		err = open_target(part, target);
	if (!err && rp_set_has(set, RAWPMU_FROM_EXEC) && rp_set_has(set, RAWPMU_INHERIT))
		err = anchor_on_self(part);
	if (!err)
		map_registers(part);
	return err;
}

/* perf would take these for an event that it does not know. */
static int check_cpus(const struct rawpmu_set *set)
{
	long nr_cpus = set->on_cpus ? sysconf(_SC_NPROCESSORS_CONF) : 0;

	for (size_t target = 0; set->on_cpus && target < set->nr_targets; target++)
		if (set->targets[target].id >= nr_cpus)
			return rp_fail_no_target(set, target);
	return 0;
}

static int perf_open(struct rp_part *part)
{
	bool on_core = part->members[0]->wish->kind == RP_ON_CORE;
	struct perf *perf = calloc(1, sizeof(*perf));
	int err, nr_groups = 0;

	part->state = perf;
	if (!perf)
		return rp_no_memory();
	perf->anchor = NONE;
	/* perf resets neither times nor the counts of dead children. */
	part->keeps_history = true;
	/* Enabling such events by hand would count the tasks that have not yet called exec. */
	part->runs_freely = rp_set_has(part->set, RAWPMU_FROM_EXEC);

	err = check_cpus(part->set);
	/* On Intel's version 6 the kernel would let us overwrite the module's counters. */
	if (!err && on_core)
		err = rp_need_module_idle();
	if (!err)
		err = rp_part_prepare(part, prepare);
	if (err)
		return err;
	if (on_core) {
		perf->nr_pmus = rp_perf_nr_pmus();
		nr_groups = rp_schedule(part, fits);
	}
	return nr_groups < 0 ? nr_groups : open_targets(part, nr_groups);
}

static int tell_groups(const struct rp_part *part, unsigned long request, unsigned long flags)
{
	const struct perf *perf = part->state;

	for (size_t target = 0; target < part->set->nr_targets; target++) {
		const int *fds = fds_of(perf, target);

		for (size_t i = 0; i < perf->variants.count; i++)
			if (fds[i] != NONE && perf->links[i].leader == (int)i &&
			    ioctl(fds[i], request, flags))
				return -errno;
	}
	return 0;
}

static int start(struct rp_part *part)
{
	const struct perf *perf = part->state;
	struct group_values values;
	int err = tell_groups(part, PERF_EVENT_IOC_ENABLE, 0);

	/* A pinned group that found no room reads as an empty file. */
	return !err && perf->last && !read(perf->fds[0], &values, sizeof(values)) ? -EBUSY : err;
}

static int perf_control(struct rp_part *part, enum rp_op op)
{
	if (op == RP_START)
		return start(part);
	if (op == RP_STOP)
		return tell_groups(part, PERF_EVENT_IOC_DISABLE, 0);
	/* A register read subtracts no history, so there the count itself must go to zero. */
	return part->areas ? tell_groups(part, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) : 0;
}

/* Returns 0 for a pinned group that has lost its counters. */
static ssize_t read_group(int fd, struct group_values *values)
{
	ssize_t size = read(fd, values, sizeof(*values));

	for (int attempt = 1; size < 0 && errno == ECHILD && attempt < READ_ATTEMPTS; attempt++) {
		sched_yield();
		size = read(fd, values, sizeof(*values));
	}
	return size < 0 ? -errno : size;
}

/* 0 is no time yet. Without a branch, every read takes the same number of instructions. */
static uint64_t shorter(uint64_t a, uint64_t b)
{
	return b - 1 < a - 1 ? b : a;
}

static void take_value(const struct perf *perf, int variant, const struct group_values *values,
		       size_t position, struct rp_reading *reading)
{
	uint64_t *last = perf->last ? &perf->last[variant] : NULL;

	if (!values) {
		reading->value += last ? __atomic_load_n(last, __ATOMIC_RELAXED) : 0;
		reading->flags |= RP_EVICTED;
		return;
	}
	if (last)
		__atomic_store_n(last, values->values[position], __ATOMIC_RELAXED);
	reading->value += values->values[position];
	reading->running += values->running;
	/*
	 * Other PMUs' instances each have their own time. Core types share a task's, but start and
	 * stop one after another, so only the shortest time is one in which all were enabled.
	 */
	if (perf->variants.all[variant].core < 0)
		reading->enabled += values->enabled;
	else
		reading->enabled = shorter(reading->enabled, values->enabled);
}

static int read_wanted(const struct perf *perf, int fd, int leader, size_t first, size_t count,
		       struct rp_reading *readings)
{
	struct group_values values;
	ssize_t size = -1;
	size_t position = 0;

	for (int i = leader; i != NONE; i = perf->links[i].next, position++) {
		size_t at = perf->variants.all[i].member - first;

		if (at >= count)
			continue;
		if (size < 0)
			size = read_group(fd, &values);
		if (size < 0)
			return (int)size;
		take_value(perf, i, size ? &values : NULL, position, &readings[at]);
	}
	return 0;
}

/* A task may move between types while their groups start or are read, so times never quite agree. */
static void judge_hybrid(const struct perf *perf, const int *fds, size_t member,
			 struct rp_reading *reading)
{
	const uint64_t slack = 200000;
	unsigned int known = 0, opened = 0;

	for (size_t i = 0; i < perf->variants.count; i++) {
		known += perf->variants.all[i].member == member;
		opened += perf->variants.all[i].member == member && fds[i] != NONE;
	}
	if (opened && reading->running + slack + reading->running / 100 >= reading->enabled)
		reading->running = reading->enabled;
	else if (known < perf->nr_pmus)
		reading->flags |= RP_PARTIAL;
}

static int perf_read(const struct rp_part *part, size_t target, size_t first, size_t count,
		     struct rp_reading *readings)
{
	const struct perf *perf = part->state;
	const int *fds = fds_of(perf, target);
	int err = 0;

	for (size_t i = 0; !err && i < perf->variants.count; i++)
		if (fds[i] != NONE && perf->links[i].leader == (int)i)
			err = read_wanted(perf, fds[i], (int)i, first, count, readings);
	for (size_t i = 0; perf->nr_pmus > 1 && i < count; i++)
		judge_hybrid(perf, fds, first + i, &readings[i]);
	return err;
}

static void perf_close(struct rp_part *part, bool forked)
{
	struct perf *perf = part->state;

	if (perf->fds) {
		/* A child may hold the descriptors too, and must not keep the counters. */
		if (!forked)
			tell_groups(part, PERF_EVENT_IOC_DISABLE, 0);
		close_fds(perf->fds, part->set->nr_targets * perf->variants.count);
	}
	if (perf->anchor >= 0)
		close(perf->anchor);
	free(perf->variants.all);
	free(perf->links);
	free(perf->fds);
	free(perf->last);
	free(perf);
}

const struct rp_backend rp_perf_backend = {
	.name = "perf",
	.open = perf_open,
	.control = perf_control,
	.read = perf_read,
	.close = perf_close,
};
