/* SPDX-License-Identifier: MIT */
/* Starts the command, and waits for whatever ends a count: its exit, the tasks', or a signal. */
#ifndef TOOLS_STAT_WATCH_H
#define TOOLS_STAT_WATCH_H

#include <signal.h>
#include <sys/types.h>

#include "stat.h"

struct watch {
	const struct request *request;
	sigset_t awaited, original;
	pid_t child; /* while it runs */
	int status; /* of the last one, as a shell gives it */
	int signal; /* that asked us to stop, or 0 */
};

void begin_watch(struct watch *watch, const struct request *request);

/* Gives 0, or the shell's status for a command that cannot be run. */
int start_command(struct watch *watch);

/* Whether the count ended before the time @deadline, which may be INFINITY. */
bool ends_before(struct watch *watch, double deadline);

/* Asks a command that has outlived its count to stop. */
void end_watch(struct watch *watch);

#endif
