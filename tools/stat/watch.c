// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support.h"
#include "util/system.h"
#include "watch.h"

#define GRACE_SECONDS 1.0 /* for an interrupted command to finish */
#define POLL_SECONDS 0.05 /* for tasks that are not our children */
#define LONGEST_WAIT 3600.0

void begin_watch(struct watch *watch, const struct request *request)
{
	*watch = (struct watch){ .request = request };
	/* Were it ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&watch->awaited);
	sigaddset(&watch->awaited, SIGCHLD);
	sigaddset(&watch->awaited, SIGINT);
	sigaddset(&watch->awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &watch->awaited, &watch->original);
}

int start_command(struct watch *watch)
{
	char **command = watch->request->command;
	int failure[2], error = 0;

	if (pipe2(failure, O_CLOEXEC))
		err(EXIT_FAILURE, "cannot start %s", command[0]);
	watch->child = fork();
	if (watch->child < 0)
		err(EXIT_FAILURE, "cannot start %s", command[0]);
	if (!watch->child) {
		sigprocmask(SIG_SETMASK, &watch->original, NULL);
		execvp(command[0], command);
		error = errno;
		_exit(write(failure[1], &error, sizeof(error)) < 0 ? status_of_exec(error) : 0);
	}
	close(failure[1]);
	if (read(failure[0], &error, sizeof(error)) > 0) {
		waitpid(watch->child, NULL, 0);
		watch->child = 0;
		warnx("cannot run %s: %s", command[0], strerror(error));
	}
	close(failure[0]);
	return error ? status_of_exec(error) : 0;
}

static bool is_alive(int task)
{
	char path[32], line[128] = "", *state;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", task);
	file = fopen(path, "re");
	if (!file)
		return false;
	state = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;
	fclose(file);
	return state && strncmp(state, ") Z", 3) != 0;
}

static bool has_ended(struct watch *watch)
{
	const struct request *request = watch->request;
	int status;

	if (watch->child && waitpid(watch->child, &status, WNOHANG) == watch->child) {
		watch->child = 0;
		watch->status = status_of_child(status);
	}
	if (request->command)
		return !watch->child;
	for (size_t i = 0; i < request->nr_tasks; i++)
		if (is_alive(request->tasks[i]))
			return false;
	return request->nr_tasks;
}

/* Gives the signal that asks us to stop, if one came. */
static int await(struct watch *watch, double seconds)
{
	struct timespec timeout = { (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };
	siginfo_t info;
	int signal = sigtimedwait(&watch->awaited, &info, &timeout);

	if (signal != SIGINT && signal != SIGTERM)
		return 0;
	/* Ctrl-C has reached the command already. */
	if (watch->child && info.si_code != SI_KERNEL)
		kill(watch->child, signal);
	return watch->signal = signal;
}

bool ends_before(struct watch *watch, double deadline)
{
	const struct request *request = watch->request;
	double longest = request->nr_tasks && !request->command ? POLL_SECONDS : LONGEST_WAIT;

	while (!has_ended(watch)) {
		double left = deadline - rp_now();
		bool stopping = watch->signal;

		if (await(watch, fmax(0, fmin(left, longest)))) {
			if (stopping || !watch->child)
				return true;
			deadline = rp_now() + GRACE_SECONDS;
		} else if (left <= 0) {
			return stopping;
		}
	}
	/* The command's death may be seen before the Ctrl-C that caused it. */
	await(watch, 0);
	return true;
}

void end_watch(struct watch *watch)
{
	if (!watch->child)
		return;
	kill(watch->child, SIGTERM);
	watch->status = EXIT_SIGNALLED + watch->signal;
}
