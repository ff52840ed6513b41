/* SPDX-License-Identifier: MIT */
/*
 * Build a set step by step: events with scheduling hints, and targets other than this thread.
 *
 * Besides the CPU's own, a plan takes perf's software events, and duration_time, user_time and
 * system_time in nanoseconds. A failed call leaves the plan as it was.
 */
#ifndef RAWPMU_PLAN_H
#define RAWPMU_PLAN_H

#include <rawpmu.h>

struct rawpmu_plan;
struct perf_event_attr;

/* A group is on the counters all at once or not at all. Groups take turns. */
enum rawpmu_schedule {
	RAWPMU_APPEND, /* each event, or {group}, joins the first group that has room */
	RAWPMU_GROUP, /* these events stay in one group */
	RAWPMU_SEPARATE, /* each event, or {group}, gets a group to itself */
};

/**
 * rawpmu_plan_new() - make an empty plan
 * @plan: receives the plan
 * @options: as for rawpmu_open(), or NULL
 *
 * Return: 0 or a negative errno.
 */
RAWPMU_API int rawpmu_plan_new(struct rawpmu_plan **plan, const struct rawpmu_options *options);

/**
 * rawpmu_plan_free() - free a plan; the sets opened from it live on
 * @plan: or NULL
 */
RAWPMU_API void rawpmu_plan_free(struct rawpmu_plan *plan);

/**
 * rawpmu_plan_add() - add events by name
 * @plan: the plan
 * @events: as for rawpmu_open()
 * @schedule: how to group them
 *
 * A pattern such as sched:* adds every tracepoint that it matches.
 *
 * Return: 0; -ENOENT for an unknown event; -E2BIG beyond RAWPMU_MAX_EVENTS.
 */
RAWPMU_API int rawpmu_plan_add(struct rawpmu_plan *plan, const char *events,
			       enum rawpmu_schedule schedule);

/**
 * rawpmu_plan_add_config() - add an event by perf's numbers
 * @plan: the plan
 * @name: what results call it
 * @attr: only its type, its config words, exclude_user and exclude_kernel matter
 * @schedule: RAWPMU_GROUP keeps it with the event added just before
 *
 * Return: 0 or a negative errno.
 */
RAWPMU_API int rawpmu_plan_add_config(struct rawpmu_plan *plan, const char *name,
				      const struct perf_event_attr *attr,
				      enum rawpmu_schedule schedule);

/**
 * rawpmu_plan_filter() - count a tracepoint only where a condition holds
 * @plan: the plan
 * @event: the tracepoint's position
 * @filter: in the kernel's syntax, as in "fd == 1". It is checked at opening, and must hold together
 *	with any earlier one
 *
 * Return: 0; -ENOENT if there is no such event, -EINVAL if it is no tracepoint.
 */
RAWPMU_API int rawpmu_plan_filter(struct rawpmu_plan *plan, size_t event, const char *filter);

/**
 * rawpmu_plan_size() - count the events added so far
 * @plan: the plan
 *
 * Return: their number, which is the position that the next one will have in a set.
 */
RAWPMU_API size_t rawpmu_plan_size(const struct rawpmu_plan *plan);

/**
 * rawpmu_plan_name() - name an event of a plan
 * @plan: the plan
 * @event: its position
 *
 * Return: the name, which lives as long as the plan, or NULL if there is no such event.
 */
RAWPMU_API const char *rawpmu_plan_name(const struct rawpmu_plan *plan, size_t event);

/**
 * rawpmu_plan_add_thread() - count a thread
 * @plan: the plan
 * @tid: its id, or 0 for the calling thread
 *
 * A plan with no targets counts the thread that opens it. Only that gives register reads. On
 * the direct back end any other target needs CAP_PERFMON.
 *
 * Return: 0 or a negative errno.
 */
RAWPMU_API int rawpmu_plan_add_thread(struct rawpmu_plan *plan, int tid);

/**
 * rawpmu_plan_add_process() - count every thread that a process has now
 * @plan: the plan
 * @pid: its id, or 0 for the calling process
 *
 * With RAWPMU_INHERIT its later threads count too, and the children that it starts once the set is
 * open. Threads that start before the set is opened become targets, numbered after the others.
 *
 * Return: 0, or -ESRCH if there is no such process.
 */
RAWPMU_API int rawpmu_plan_add_process(struct rawpmu_plan *plan, int pid);

/**
 * rawpmu_plan_add_cpus() - count whatever runs on some CPUs
 * @plan: the plan, which must have no threads
 * @cpus: a list such as "0,2-5", or NULL for all that are online
 *
 * Return: 0 or a negative errno.
 */
RAWPMU_API int rawpmu_plan_add_cpus(struct rawpmu_plan *plan, const char *cpus);

/**
 * rawpmu_plan_open() - open a stopped set
 * @plan: the plan, which can be opened again
 * @set: receives the set, or NULL on failure
 *
 * Return: as rawpmu_open().
 */
RAWPMU_API int rawpmu_plan_open(const struct rawpmu_plan *plan, struct rawpmu_set **set);

/**
 * rawpmu_plan_start() - open a set and start it
 * @plan: the plan
 * @set: receives the set, or NULL on failure
 *
 * Return: as rawpmu_open().
 */
RAWPMU_API int rawpmu_plan_start(const struct rawpmu_plan *plan, struct rawpmu_set **set);

/**
 * rawpmu_group() - tell which group an event was put in
 * @set: the set
 * @event: the event's position in it
 *
 * Opening with RAWPMU_MULTIPLEX and asking this shows how to split events into exact runs.
 *
 * Return: the group's number from 0, or -ENOENT for an event that uses none of the CPU's counters.
 */
RAWPMU_API int rawpmu_group(const struct rawpmu_set *set, size_t event);

/**
 * rawpmu_counter_number() - tell which of the CPU's counters an event has
 * @set: the set
 * @event: the event's position in it
 *
 * Return: n for general counter n, 32 + n for Intel's fixed counter n, 31 for Arm's cycle counter;
 * or -ENOENT unless the direct back end counts the event, as perf moves events between counters.
 */
RAWPMU_API int rawpmu_counter_number(const struct rawpmu_set *set, size_t event);

struct perf_event_mmap_page;

/**
 * rawpmu_page() - get the page of a set of one event, for code that reads the register itself
 * @set: the set
 *
 * It is the kernel's live page in perf's layout, also on the direct back end, which fills in lock,
 * index, offset, cap_user_rdpmc and pmc_width. Only the thread that opened the set may use it.
 *
 * Return: the page, until the set is closed; NULL for several events, or reads by system call.
 */
RAWPMU_API const struct perf_event_mmap_page *rawpmu_page(const struct rawpmu_set *set);

/**
 * rawpmu_target() - identify one of a set's targets
 * @set: the set
 * @target: its position, from 0, in the order added
 *
 * Return: the thread's id or the CPU's number, or -ENOENT past the last.
 */
RAWPMU_API int rawpmu_target(const struct rawpmu_set *set, size_t target);

/**
 * rawpmu_get_target_count() - get an event's count on one target
 * @set: the set
 * @target: as for rawpmu_target()
 * @event: the event's position in the set
 * @count: receives the count
 *
 * Return: 0 or a negative errno.
 */
RAWPMU_API int rawpmu_get_target_count(const struct rawpmu_set *set, size_t target, size_t event,
				       struct rawpmu_count *count);

#endif
