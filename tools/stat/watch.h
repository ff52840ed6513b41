/* SPDX-License-Identifier: MIT */
/* Starts the command, and waits for whatever ends a count: its exit, the tasks', or a signal. */
#ifndef TOOLS_STAT_WATCH_H
#define TOOLS_STAT_WATCH_H

#include <signal.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "stat.h"

struct watch {
	const struct request *request;
	sigset_t awaited, original;
	struct rlimit descriptor_limit; /* that we were given, and pass on */
	int signals; /* polls as readable while one of @awaited is pending */
	const struct rawpmu_set *set;
	int wakeup; /* the set's */
	pid_t child; /* while it runs */
	int status; /* of the last one, as a shell gives it */
	int signal; /* that asked us to stop, or 0 */
};

void begin_watch(struct watch *watch, const struct request *request);

/* Reads @set whenever it asks for that, during every wait from now on. Gives an exit status. */
int watch_set(struct watch *watch, const struct rawpmu_set *set);
void unwatch_set(struct watch *watch);

/* Gives 0, or the shell's status for a command that cannot be run. */
int start_command(struct watch *watch);

/* Whether the count ended before the time @deadline, which may be INFINITY. */
bool ends_before(struct watch *watch, double deadline);

/* Asks a command that has outlived its count to stop. */
void end_watch(struct watch *watch);

#endif
