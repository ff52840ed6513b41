// SPDX-License-Identifier: MIT
/* The direct back end: one of the module's sets for each target. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "control/control.h"
#include "control/netlink.h"
#include "count/assign.h"
#include "count/handle.h"
#include "count/part.h"
#include "count/schedule.h"
#include "count/stub.h"

#define INTEL_SHARED_VERSION 6 /* from here on, perf may take a set's register */
#define GONE (-1)

/* Another set may take a counter between our asking and our opening. */
#define OPEN_ATTEMPTS 8

struct direct {
	struct rpmu_info info; /* with the slots that are free on every target */
	struct rp_demand *demands; /* by member, while opening */
	struct rpmu_event *events; /* in the module's order, which is by group; likewise */
	uint8_t position[RAWPMU_MAX_EVENTS]; /* in that order, by member */
	bool sifting; /* the module has refused some event, and the set can do without it */
	size_t nr_fds;
	int fds[]; /* by target */
};

static int open_device(void)
{
	int fd = open(RPMU_DEVICE, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return rp_fail(
			EACCES,
			"no permission for %s; join the group rawpmu ('sudo usermod -aG rawpmu $USER', then log in again), or run as root",
			RPMU_DEVICE);
	if (errno == EMFILE)
		return rp_fail(EMFILE, "out of file descriptors; raise the limit with 'ulimit -n'");
	if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
		return rp_fail(errno, "cannot open %s: %m", RPMU_DEVICE);
	if (!rp_module_is_loaded())
		return rp_fail(ENODEV, RP_NO_MODULE);
	return rp_fail(ENODEV, "rawpmu.ko is loaded, but %s is missing; pass it into the container",
		       RPMU_DEVICE);
}

/* Naming ourselves by number would take privilege. */
static void name_target(const struct rawpmu_set *set, size_t target, uint32_t *kind, uint32_t *id)
{
	*id = set->targets[target].id;
	*kind = set->on_cpus ? RPMU_TARGET_CPU : RPMU_TARGET_TASK;
	if (!set->on_cpus && set->targets[target].id == gettid()) {
		*kind = RPMU_TARGET_THIS_THREAD;
		*id = 0;
	}
}

static bool forget_if_gone(struct rp_part *part, size_t target, int err)
{
	struct direct *direct = part->state;

	if (err != ESRCH || !part->set->targets[target].may_be_gone)
		return false;
	close(direct->fds[target]);
	direct->fds[target] = GONE;
	return true;
}

static int find_free_slots(struct rp_part *part)
{
	struct direct *direct = part->state;
	uint64_t free = UINT64_MAX;

	for (size_t target = 0; target < direct->nr_fds; target++) {
		struct rpmu_info info = { .size = sizeof(info) };

		name_target(part->set, target, &info.target, &info.id);
		if (!ioctl(direct->fds[target], RPMU_IOC_INFO, &info)) {
			free &= info.free;
			direct->info = info;
		} else if (errno == EACCES) {
			return rp_fail(
				EACCES,
				"counting another task or a CPU needs CAP_PERFMON; run as root");
		} else if (errno != ESRCH) {
			return rp_fail(errno, "cannot ask rawpmu.ko about the PMU: %m");
		} else if (!forget_if_gone(part, target, errno)) {
			return rp_fail_no_target(part->set, target);
		}
	}
	direct->info.free = free;
	return direct->info.size ? rp_need_pmu(&direct->info) : rp_fail_no_target(part->set, 0);
}

/* Only the module knows every bit that a core's registers lack. */
static int try_alone(const struct direct *direct, const struct rp_demand *demand)
{
	struct rpmu_event event;
	struct rpmu_open open = {
		.size = sizeof(open),
		.nr_events = 1,
		.event_size = sizeof(event),
		.events = (uintptr_t)&event,
	};
	int fd, err = 0;

	if (!rp_assign(&demand, 1, &direct->info, &event))
		return 0;
	fd = open_device();
	if (fd < 0)
		return fd;
	if (ioctl(fd, RPMU_IOC_OPEN, &open) && errno == EOPNOTSUPP)
		err = rp_fail(EOPNOTSUPP, "%s", open.error);
	close(fd);
	return err;
}

static int prepare(struct rp_part *part, struct rp_member *member)
{
	struct direct *direct = part->state;
	struct rp_demand *demand = &direct->demands[member->index];
	int err = rp_demand_init(demand, member->wish, &direct->info,
				 rp_set_has(part->set, RAWPMU_PERF_MODES));

	member->mode = demand->mode;
	member->doubtful = demand->disowned;
	return !err && direct->sifting ? try_alone(direct, demand) : err;
}

static bool assign(const struct direct *direct, struct rp_member *const *group, size_t count,
		   struct rpmu_event *events)
{
	const struct rp_demand *demands[RP_MAX_GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		demands[i] = &direct->demands[group[i]->index];
	return rp_assign(demands, count, &direct->info, events);
}

static int fits(const struct rp_part *part, struct rp_member *const *group, size_t count)
{
	struct rpmu_event events[RPMU_SLOT_EXTRA];

	return assign(part->state, group, count, events);
}

static void print_event(const struct rp_member *member, const struct rpmu_event *event)
{
	for (int type = 0; type < RPMU_MAX_CORE_TYPES; type++)
		if (event->on[type].countable)
			fprintf(stderr,
				"rawpmu: %s: direct group=%d register=%u mode=%s core_type=%d config=%#" PRIx64
				" config1=%#" PRIx64 "\n",
				member->name, member->group, RPMU_REGISTER(event->slot),
				rawpmu_mode_name(event->mode), type,
				(uint64_t)event->on[type].config,
				(uint64_t)event->on[type].extra_value);
}

static void lay_out(struct rp_part *part, int nr_groups)
{
	struct rp_member *members[RAWPMU_MAX_EVENTS];
	struct direct *direct = part->state;
	size_t position = 0;

	for (int group = 0; group < nr_groups; group++) {
		size_t count = rp_group_members(part, group, members);

		assign(direct, members, count, &direct->events[position]);
		for (size_t i = 0; i < count; i++, position++) {
			direct->events[position].group = group;
			direct->position[members[i]->index] = position;
			if (rp_set_has(part->set, RAWPMU_DEBUG))
				print_event(members[i], &direct->events[position]);
		}
	}
}

/* Returns whether the target's registers can be read. */
static int open_target(struct rp_part *part, size_t target)
{
	struct direct *direct = part->state;
	struct rpmu_open open = {
		.size = sizeof(open),
		.flags = (rp_set_has(part->set, RAWPMU_INHERIT) ? RPMU_OPEN_INHERIT : 0) |
			 (rp_set_has(part->set, RAWPMU_FROM_EXEC) ? RPMU_OPEN_FROM_EXEC : 0),
		.nr_events = part->nr_members,
		.event_size = sizeof(*direct->events),
		.events = (uintptr_t)direct->events,
	};
	int err;

	if (direct->fds[target] == GONE)
		return 0;
	name_target(part->set, target, &open.target, &open.id);
	if (!ioctl(direct->fds[target], RPMU_IOC_OPEN, &open))
		return (int)open.readable;
	err = errno;
	if (forget_if_gone(part, target, err))
		return 0;
	err = rp_fail(err, "%s", open.error[0] ? open.error : strerror(err));
	return rp_blame_watchdog(
		err, "use the perf back end, or run 'sudo sysctl kernel.nmi_watchdog=0'");
}

static int map_registers(struct rp_part *part, int nr_groups)
{
	struct direct *direct = part->state;
	struct rp_area *area = rp_area_new(part, direct->fds[0]);
	unsigned int version = direct->info.types[0].version;

	if (!area)
		return rp_fail(errno, "cannot map the set's page: %m");
	for (size_t i = 0; i < part->nr_members; i++) {
		size_t position = direct->position[i];
		unsigned int slot = direct->events[position].slot;

		rp_area_attach(area, position, part->members[i],
			       rp_direct_stub(slot, version < RPMU_ARM_PMU_V3));
		part->members[i]->bare_reader = rp_bare_reader(slot, version < RPMU_ARM_PMU_V3);
	}
	if (nr_groups == 1 &&
	    (direct->info.pmu != RPMU_PMU_INTEL || version < INTEL_SHARED_VERSION))
		part->row = area->page;
	return 0;
}

static int open_targets(struct rp_part *part)
{
	struct direct *direct = part->state;
	int nr_groups = rp_schedule(part, fits), readable = 0;

	if (nr_groups < 0)
		return nr_groups;
	lay_out(part, nr_groups);
	for (size_t target = 0; readable >= 0 && target < direct->nr_fds; target++)
		readable = open_target(part, target);
	if (readable <= 0 || !part->set->own)
		return readable < 0 ? readable : 0;
	/* Arm's stubs do not look whether it is an event's turn. */
	return nr_groups == 1 || direct->info.pmu != RPMU_PMU_ARM ? map_registers(part, nr_groups) :
								    0;
}

static int control_target(int fd, enum rpmu_control_op op)
{
	struct rpmu_control control = { .size = sizeof(control), .op = op };

	return fd == GONE || !ioctl(fd, RPMU_IOC_CONTROL, &control) ? 0 : -errno;
}

static void close_devices(struct direct *direct, bool forked)
{
	while (direct->nr_fds) {
		int fd = direct->fds[--direct->nr_fds];

		/* A child may hold the descriptor too, and must not keep the counters. */
		if (!forked)
			control_target(fd, RPMU_CONTROL_END);
		if (fd != GONE)
			close(fd);
	}
}

static int try_to_open(struct rp_part *part)
{
	struct direct *direct = part->state;
	int err;

	close_devices(direct, false);
	while (direct->nr_fds < part->set->nr_targets) {
		int fd = open_device();

		if (fd < 0)
			return fd;
		direct->fds[direct->nr_fds++] = fd;
	}
	for (size_t i = 0; i < part->nr_members; i++)
		part->members[i]->group = RP_NO_GROUP;
	err = find_free_slots(part);
	if (!err)
		err = rp_part_prepare(part, prepare);
	return err ? err : open_targets(part);
}

static int direct_control(struct rp_part *part, enum rp_op op)
{
	static const enum rpmu_control_op ops[] = {
		[RP_START] = RPMU_CONTROL_START,
		[RP_STOP] = RPMU_CONTROL_STOP,
		[RP_RESET] = RPMU_CONTROL_RESET,
	};
	struct direct *direct = part->state;

	for (size_t target = 0; target < direct->nr_fds; target++) {
		int err = control_target(direct->fds[target], ops[op]);

		/* A target that has exited has nothing more to count. */
		if (err && err != -ESRCH)
			return err;
	}
	return 0;
}

static int direct_open(struct rp_part *part)
{
	struct direct *direct = calloc(1, sizeof(*direct) + part->set->nr_targets * sizeof(int));
	int err = -EAGAIN;

	part->state = direct;
	if (!direct)
		return rp_no_memory();
	direct->demands = calloc(part->nr_members, sizeof(*direct->demands));
	direct->events = calloc(part->nr_members, sizeof(*direct->events));
	if (!direct->demands || !direct->events)
		err = rp_no_memory();
	for (int attempt = 0; err == -EAGAIN && attempt < OPEN_ATTEMPTS; attempt++)
		err = try_to_open(part);
	direct->sifting = err == -EOPNOTSUPP && part->tolerant && part->nr_members > 1;
	if (direct->sifting)
		err = try_to_open(part);
	free(direct->demands);
	free(direct->events);

	if (err == -EAGAIN)
		return rp_fail(EBUSY, "other sets keep taking the free counters; try again");
	if (!err && rp_set_has(part->set, RAWPMU_FROM_EXEC))
		err = direct_control(part, RP_START);
	return err;
}

static int direct_read(const struct rp_part *part, size_t target, size_t first, size_t count,
		       struct rp_reading *readings)
{
	const struct direct *direct = part->state;
	struct rpmu_value values[count == 1 ? 1 : part->nr_members];
	struct rpmu_read read = {
		.size = sizeof(read),
		.first = count == 1 ? direct->position[first] : 0,
		.nr_values = sizeof(values) / sizeof(values[0]),
		.values = (uintptr_t)values,
	};

	if (direct->fds[target] == GONE)
		return 0;
	if (ioctl(direct->fds[target], RPMU_IOC_READ, &read))
		return -errno;
	for (size_t i = 0; i < count; i++) {
		const struct rpmu_value *value = &values[direct->position[first + i] - read.first];

		readings[i].value += value->count;
		readings[i].enabled += read.time_enabled;
		readings[i].running += value->time_running;
		readings[i].flags |= (value->flags & RPMU_VALUE_PARTIAL ? RP_PARTIAL : 0) |
				     (value->flags & RPMU_VALUE_REJECTED ? RP_REJECTED : 0) |
				     /* A flag from a newer module is not to be trusted either. */
				     (value->flags & ~(RPMU_VALUE_PARTIAL | RPMU_VALUE_REJECTED) ?
					      RP_DISTURBED :
					      0);
	}
	return 0;
}

static void direct_close(struct rp_part *part, bool forked)
{
	close_devices(part->state, forked);
	free(part->state);
}

const struct rp_backend rp_direct_backend = {
	.name = "direct",
	.open = direct_open,
	.control = direct_control,
	.read = direct_read,
	.close = direct_close,
};
