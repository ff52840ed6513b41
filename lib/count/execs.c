// SPDX-License-Identifier: MIT
/*
 * perf drops a task that runs a setuid, setgid or unreadable program, and its counts give no sign.
 * Its side-band records do: the exec's COMM, then EXIT with no MMAP of the program in between.
 *
 * Inherited events can share a ring only if it is bound to a CPU, so each target has an event on
 * each CPU, and a task's records are put back in order by their times.
 */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/perf-fd.h"
#include "base/ring.h"
#include "base/targets.h"
#include "count/execs.h"

/* For about 200 new programs, and a quarter of what kernel.perf_event_mlock_kb allows. */
#define RING_BYTES (128 * 1024)
#define LONGEST_RECORD (PATH_MAX + 128)

/* Beyond this many events, opening a set would take seconds. */
#define MAX_WATCHERS 32768

/* In the order in which one task makes them, where a coarse clock cannot tell. */
enum step {
	EXEC,
	MAP,
	EXIT,
};

struct record {
	uint64_t time, event_id;
	int tid;
	enum step step;
};

struct dropped_task {
	int tid;
	size_t target;
};

struct rp_execs {
	size_t nr_targets, nr_cpus;
	/* By target: runs from any task's first exec on, so it tells whether there has been one. */
	struct rp_perf_fd *timers;
	struct rp_perf_fd *watchers; /* by target and CPU */
	struct rp_perf_fd *ring_owners; /* by CPU, as are the rings */
	struct rp_ring *rings;
	bool watching;

	pthread_mutex_t lock; /* for the rings' tails, and all that follows */
	bool overflowed;
	bool *has_dropped; /* by target */
	size_t nr_records, nr_dropped;
	struct record *records; /* that cannot be judged yet */
	struct dropped_task *dropped; /* those that may still be running */
	rp_word scratch[RP_RECORD_MAX / sizeof(rp_word)];
};

/* Makes room for element @count. The array doubles whenever it holds a power of two. */
static void *with_room(void *array, size_t count, size_t size)
{
	if (array && count & (count - 1))
		return array;
	return reallocarray(array, count ? 2 * count : 1, size);
}

static void keep_record(struct rp_execs *execs, const rp_word *words)
{
	struct perf_event_header header = rp_header(words);
	const rp_word *end = words + header.size / sizeof(*words);
	struct record record = { .time = end[-2], .event_id = end[-1] };
	struct record *records;
	uint32_t ids[3]; /* the process and the thread, but for EXIT the parent comes between */

	if (header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC)
		record.step = EXEC;
	else if (header.type == PERF_RECORD_MMAP)
		record.step = MAP;
	else if (header.type == PERF_RECORD_EXIT)
		record.step = EXIT;
	else
		return;
	memcpy(ids, words + 1, sizeof(ids));
	record.tid = (int)ids[record.step == EXIT ? 2 : 1];

	records = with_room(execs->records, execs->nr_records, sizeof(record));
	if (!records) {
		execs->overflowed = true;
		return;
	}
	execs->records = records;
	records[execs->nr_records++] = record;
}

/* Returns the size of the whole records in @window. */
static size_t keep_records(struct rp_execs *execs, const struct rp_window *window)
{
	const rp_word *at = window->at;

	while (at < window->end) {
		size_t length = rp_header(at).size / sizeof(*at);

		if (!length || at + length > window->end)
			break;
		keep_record(execs, at);
		at += length;
	}
	return (at - window->at) * sizeof(*at);
}

/* Takes what is there now, and no more, so that a busy task cannot keep us here. */
static void drain(struct rp_execs *execs, struct rp_ring *ring)
{
	uint64_t end = ring->tail + rp_ring_unread(ring);

	while (ring->tail < end) {
		struct rp_window window;
		size_t bytes;

		if (rp_ring_peek(ring, execs->scratch, &window) <= 0) {
			execs->overflowed = true;
			return;
		}
		bytes = keep_records(execs, &window);
		rp_ring_consume(ring, bytes);
		/* The kernel reports a loss only with the next record, so look how full it came. */
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		if (rp_ring_unread(ring) + bytes > ring->size - LONGEST_RECORD)
			execs->overflowed = true;
	}
}

/* Returns the time of the latest record. */
static uint64_t drain_all(struct rp_execs *execs)
{
	uint64_t latest = 0;

	for (size_t cpu = 0; cpu < execs->nr_cpus; cpu++)
		drain(execs, &execs->rings[cpu]);
	for (size_t i = 0; i < execs->nr_records; i++)
		if (execs->records[i].time > latest)
			latest = execs->records[i].time;
	return latest;
}

static void forget_exited(struct rp_execs *execs)
{
	size_t kept = 0;

	for (size_t i = 0; i < execs->nr_dropped; i++)
		if (rp_task_exists(execs->dropped[i].tid))
			execs->dropped[kept++] = execs->dropped[i];
	execs->nr_dropped = kept;
}

static void note_dropped(struct rp_execs *execs, const struct record *exit)
{
	size_t count = execs->nr_targets * execs->nr_cpus, watcher = 0;
	struct dropped_task *dropped;

	while (watcher < count && execs->watchers[watcher].id != exit->event_id)
		watcher++;
	forget_exited(execs);
	dropped = reallocarray(execs->dropped, execs->nr_dropped + 1, sizeof(*dropped));
	if (dropped)
		execs->dropped = dropped;
	if (!dropped || watcher == count) {
		execs->overflowed = true;
		return;
	}
	dropped[execs->nr_dropped++] = (struct dropped_task){ exit->tid, watcher / execs->nr_cpus };
	execs->has_dropped[watcher / execs->nr_cpus] = true;
}

static int by_task_and_time(const void *left, const void *right)
{
	const struct record *a = left, *b = right;

	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (int)a->step - (int)b->step;
}

/* Keeps the records from after @horizon, and each exec whose outcome is still open. */
static void judge_records(struct rp_execs *execs, uint64_t horizon)
{
	struct record *records = execs->records;
	size_t kept = 0;

	qsort(records, execs->nr_records, sizeof(*records), by_task_and_time);
	for (size_t i = 0; i < execs->nr_records; i++) {
		const struct record *next = &records[i + 1];
		bool has_next = i + 1 < execs->nr_records && next->tid == records[i].tid &&
				next->time <= horizon;

		if (records[i].time > horizon || (records[i].step == EXEC && !has_next))
			records[kept++] = records[i];
		/* With records missing, that could be any program. */
		else if (records[i].step == EXEC && next->step == EXIT && !execs->overflowed)
			note_dropped(execs, next);
	}
	execs->nr_records = kept;
}

static bool has_news(const struct rp_execs *execs)
{
	for (size_t cpu = 0; cpu < execs->nr_cpus; cpu++)
		if (rp_ring_unread(&execs->rings[cpu]))
			return true;
	for (size_t i = 0; i < execs->nr_records; i++)
		if (execs->records[i].step != EXEC)
			return true;
	return false;
}

void rp_execs_update(struct rp_execs *execs)
{
	if (!execs || !execs->watching)
		return;
	pthread_mutex_lock(&execs->lock);
	if (has_news(execs)) {
		uint64_t horizon = drain_all(execs);

		/* A task that moved may have left an earlier record in a ring that we had passed. */
		drain_all(execs);
		if (execs->nr_records)
			judge_records(execs, horizon);
	}
	pthread_mutex_unlock(&execs->lock);
}

void rp_execs_reset(struct rp_execs *execs)
{
	if (!execs || !execs->watching)
		return;
	rp_execs_update(execs);
	pthread_mutex_lock(&execs->lock);
	forget_exited(execs);
	memset(execs->has_dropped, 0, execs->nr_targets * sizeof(*execs->has_dropped));
	for (size_t i = 0; i < execs->nr_dropped; i++)
		execs->has_dropped[execs->dropped[i].target] = true;
	/* An exec whose next record was lost would be paired with a much later one. */
	if (execs->overflowed)
		execs->nr_records = 0;
	execs->overflowed = false;
	pthread_mutex_unlock(&execs->lock);
}

/* Gives 1 if a task of the target may have called exec, 0 if none has, or a negative errno. */
static int may_have_run_exec(const struct rp_execs *execs, size_t target)
{
	struct {
		uint64_t value, enabled;
	} timer;
	ssize_t size;

	if (!rp_perf_fd_is_open(&execs->timers[target]))
		return 1;
	size = rp_perf_fd_read(&execs->timers[target], &timer, sizeof(timer));
	if (size < 0)
		return (int)size;
	return size != sizeof(timer) || timer.enabled;
}

/* One that other code has closed makes no more records. closefrom() takes the last first. */
static bool has_lost_watcher(const struct rp_execs *execs, size_t target)
{
	const struct rp_perf_fd *last = &execs->watchers[(target + 1) * execs->nr_cpus - 1];

	return rp_perf_fd_is_open(last) && !rp_perf_fd_is_ours(last);
}

int rp_execs_audit(struct rp_execs *execs, size_t target, uint32_t *losses)
{
	uint32_t doubt = 0;
	int exec;

	if (!execs)
		return 0;
	rp_execs_update(execs);
	pthread_mutex_lock(&execs->lock);
	if (execs->has_dropped[target])
		*losses |= RP_LOSS_PRIVILEGED_TASK;
	if (execs->overflowed)
		doubt = RP_LOSS_RECORDS;
	pthread_mutex_unlock(&execs->lock);

	if (!execs->watching)
		doubt = RP_LOSS_UNWATCHED;
	else if (has_lost_watcher(execs, target))
		return -EBADF;
	if (!doubt)
		return 0;
	exec = may_have_run_exec(execs, target);
	if (exec > 0)
		*losses |= doubt;
	return exec < 0 ? exec : 0;
}

int rp_execs_open_wakeup(const struct rp_execs *execs)
{
	struct epoll_event readable = { .events = EPOLLIN };
	int wakeup = epoll_create1(EPOLL_CLOEXEC);

	if (wakeup < 0)
		return rp_fail_shortage(errno);
	for (size_t cpu = 0; execs && execs->watching && cpu < execs->nr_cpus; cpu++) {
		const struct rp_perf_fd *owner = &execs->ring_owners[cpu];
		int err = 0;

		if (!rp_perf_fd_is_ours(owner))
			err = rp_fail(EBADF, RP_LOST_DESCRIPTOR("set"));
		else if (epoll_ctl(wakeup, EPOLL_CTL_ADD, owner->number, &readable))
			err = rp_fail(errno, "cannot wait for perf's records: %s", strerror(errno));
		if (err) {
			close(wakeup);
			return err;
		}
	}
	return wakeup;
}

/* Events that share a ring must agree on these. */
static struct perf_event_attr ring_attr(void)
{
	struct perf_event_attr attr = rp_perf_dummy();

	attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ID;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	return attr;
}

/* The ring is on our own thread, so that it outlives any target. */
static bool open_ring(struct rp_execs *execs, size_t position, int cpu)
{
	struct rp_perf_fd *owner = &execs->ring_owners[position];
	struct perf_event_attr attr = ring_attr();

	attr.watermark = 1;
	attr.wakeup_watermark = RING_BYTES / 8;
	return !rp_perf_fd_open(owner, &attr, 0, cpu, NULL) &&
	       !rp_ring_map(&execs->rings[position], owner->number, RING_BYTES, 0);
}

static bool watch_cpu(struct rp_execs *execs, const struct rawpmu_set *set, size_t position,
		      int cpu)
{
	struct perf_event_attr attr = ring_attr();

	attr.disabled = 0;
	attr.inherit = rp_set_has(set, RAWPMU_INHERIT);
	attr.comm = attr.comm_exec = attr.mmap = attr.task = 1;
	if (!open_ring(execs, position, cpu))
		return false;
	for (size_t target = 0; target < set->nr_targets; target++) {
		struct rp_perf_fd *watcher = &execs->watchers[target * execs->nr_cpus + position];
		int err = rp_perf_fd_open(watcher, &attr, set->targets[target].id, cpu, NULL);

		if (!err)
			err = rp_perf_fd_ioctl(watcher, PERF_EVENT_IOC_SET_OUTPUT,
					       execs->ring_owners[position].number);
		if (err && err != -ESRCH)
			return false;
	}
	return true;
}

/* A forked child has none of the rings mapped. */
static void stop_watching(struct rp_execs *execs, bool forked)
{
	rp_perf_fds_close(execs->watchers, execs->nr_targets * execs->nr_cpus);
	for (size_t cpu = 0; !forked && cpu < execs->nr_cpus; cpu++)
		rp_ring_unmap(&execs->rings[cpu]);
	rp_perf_fds_close(execs->ring_owners, execs->nr_cpus);
	execs->nr_cpus = 0;
	execs->watching = false;
}

static void start_watching(struct rp_execs *execs, const struct rawpmu_set *set,
			   const cpu_set_t *cpus)
{
	struct perf_event_attr timer = rp_perf_dummy();
	size_t position = 0;

	timer.inherit = rp_set_has(set, RAWPMU_INHERIT);
	timer.enable_on_exec = 1;
	timer.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
	for (size_t target = 0; target < set->nr_targets; target++)
		rp_perf_fd_open(&execs->timers[target], &timer, set->targets[target].id, -1, NULL);

	execs->watching = execs->nr_cpus;
	for (int cpu = 0; execs->watching && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus) && !watch_cpu(execs, set, position++, cpu))
			stop_watching(execs, false);
}

/* An exec in our own process would end us too. */
static bool may_see_exec(const struct rawpmu_set *set)
{
	if (set->on_cpus)
		return false;
	if (rp_set_has(set, RAWPMU_INHERIT))
		return true;
	for (size_t target = 0; target < set->nr_targets; target++)
		if (!rp_is_own_thread(set->targets[target].id))
			return true;
	return false;
}

static void free_execs(struct rp_execs *execs)
{
	free(execs->timers);
	free(execs->watchers);
	free(execs->ring_owners);
	free(execs->rings);
	free(execs->has_dropped);
	free(execs->records);
	free(execs->dropped);
	free(execs);
}

int rp_execs_open(struct rp_execs **opened, const struct rawpmu_set *set)
{
	struct rp_execs *execs;
	cpu_set_t cpus;

	if (!may_see_exec(set))
		return 0;
	execs = calloc(1, sizeof(*execs));
	if (!execs)
		return rp_no_memory();
	pthread_mutex_init(&execs->lock, NULL);
	execs->nr_targets = set->nr_targets;
	rp_present_cpus(&cpus);
	if (set->nr_targets * CPU_COUNT(&cpus) <= MAX_WATCHERS)
		execs->nr_cpus = CPU_COUNT(&cpus);

	execs->timers = calloc(execs->nr_targets, sizeof(*execs->timers));
	execs->has_dropped = calloc(execs->nr_targets, sizeof(*execs->has_dropped));
	execs->watchers = calloc(execs->nr_targets * execs->nr_cpus + 1, sizeof(*execs->watchers));
	execs->ring_owners = calloc(execs->nr_cpus + 1, sizeof(*execs->ring_owners));
	execs->rings = calloc(execs->nr_cpus + 1, sizeof(*execs->rings));
	if (!execs->timers || !execs->has_dropped || !execs->watchers || !execs->ring_owners ||
	    !execs->rings) {
		free_execs(execs);
		return rp_no_memory();
	}
	start_watching(execs, set, &cpus);
	*opened = execs;
	return 0;
}

void rp_execs_close(struct rp_execs *execs, bool forked)
{
	if (!execs)
		return;
	stop_watching(execs, forked);
	rp_perf_fds_close(execs->timers, execs->nr_targets);
	free_execs(execs);
}
