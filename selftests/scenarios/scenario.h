/* SPDX-License-Identifier: GPL-2.0-only */
/* A drawn measurement: what is counted and how, what befalls it, and what it must then show. */
#ifndef SELFTESTS_SCENARIO_H
#define SELFTESTS_SCENARIO_H

#include <rawpmu.h>
#include <rawpmu/control.h>

#include "system.h"

/* One unit of work. What else a scenario runs adds less than one, so a lost unit always shows. */
#define UNIT_INSTRUCTIONS 6000000
#define UNIT_FAULTS 600

#define MAX_EVENTS 32
#define MAX_UPSETS 2

#define PRIVILEGED_WORKER "/tmp/privileged-worker"

enum target {
	THREAD, /* the one that opens the set */
	TASK, /* another process's, alone */
	CHILDREN, /* a running process, with all that it starts */
	COMMAND, /* likewise, from its exec on */
	CPUS,
	TARGETS
};

enum upset {
	HOTPLUG,
	SUSPEND,
	EVICTION,
	EXEC,
	EXIT,
	SHORT_THREADS,
	PRIVILEGE,
	CORE_TYPE,
	UPSETS
};

struct event {
	uint64_t per_unit; /* what it counts for each unit of work */
	bool software;
	bool with_kernel; /* so it has no upper bound */
	bool takes_turns;
	bool small_core_only;
};

struct scenario {
	const char *backend;
	enum target target;
	char list[1024]; /* of the events, as a user writes it */
	size_t nr_events;
	struct event events[MAX_EVENTS];
	size_t nr_upsets;
	enum upset upsets[MAX_UPSETS];
	int first_cpu;
	enum rawpmu_access access; /* where the module cannot follow tasks */
	bool multiplexed;
	bool unprivileged; /* the set is opened by an ordinary user */
	bool resumes; /* rawpmu_start() is called again after each upset */
	bool resets; /* after the upsets */
};

/* What has really happened since the last reset, or has an effect that outlasts one. */
struct truth {
	unsigned int units; /* that the targets ran */
	bool befell[UPSETS];
	bool ran_on_big_core;
};

/* draw.c */
void draw(struct scenario *scenario, unsigned int seed);
void describe(const struct scenario *scenario);

/* judge.c: whether a count is right, or marked with a true reason. Prints why not. */
bool is_right_or_marked(const struct scenario *scenario, const struct truth *truth, size_t event,
			const struct rawpmu_count *count);

/* worker.c */
enum order {
	WORK = 'w',
	WORK_IN_THREADS = 't',
	WORK_IN_CHILD = 'c',
	RUN_EXEC = 'x',
	RUN_PRIVILEGED = 'p',
	QUIT = 'q',
	MOVE_TO_CPU_0 = '0',
	MOVE_TO_CPU_1 = '1',
};

struct worker {
	pid_t pid; /* or 0 where the caller does the work itself */
	int socket;
};

bool start_worker(struct worker *worker);
bool give_order(struct worker *worker, enum order order);

/* What a worker runs, also after an exec. Its orders come on stdin. */
int serve(void);

#endif
