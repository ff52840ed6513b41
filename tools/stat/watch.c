// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "support.h"
#include "util/macros.h"
#include "util/system.h"
#include "watch.h"

#define GRACE_SECONDS 1.0 /* for an interrupted command to finish */
#define POLL_SECONDS 0.05 /* for tasks that are not our children */
#define LONGEST_WAIT 3600.0

/* Each event takes a descriptor for each thread or CPU. Root may raise the hard limit too. */
static void raise_descriptor_limit(struct rlimit *before)
{
	rlim_t most = rp_read_number("/proc/sys/fs/nr_open", 0);

	getrlimit(RLIMIT_NOFILE, before);
	if (most < before->rlim_max || setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ before->rlim_max, before->rlim_max });
}

void begin_watch(struct watch *watch, const struct request *request)
{
	*watch = (struct watch){ .request = request, .wakeup = -1 };
	raise_descriptor_limit(&watch->descriptor_limit);
	/* Where perf is denied, an orphan's work is known only to whoever waits for it. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* Were it ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&watch->awaited);
	sigaddset(&watch->awaited, SIGCHLD);
	sigaddset(&watch->awaited, SIGINT);
	sigaddset(&watch->awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &watch->awaited, &watch->original);
	watch->signals = signalfd(-1, &watch->awaited, SFD_CLOEXEC);
	if (watch->signals < 0)
		err(EXIT_FAILURE, "cannot wait for signals");
}

int watch_set(struct watch *watch, const struct rawpmu_set *set)
{
	watch->set = set;
	watch->wakeup = rawpmu_wakeup_open(set);
	return watch->wakeup < 0 ? library_error() : EXIT_SUCCESS;
}

void unwatch_set(struct watch *watch)
{
	if (watch->wakeup >= 0)
		close(watch->wakeup);
	watch->wakeup = -1;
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
		setrlimit(RLIMIT_NOFILE, &watch->descriptor_limit);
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

static bool thread_is_alive(int task)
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

/* A main thread that has exited stays listed, as a zombie, while the others run on. */
static bool process_is_alive(int pid)
{
	int nr_threads = 0;
	struct dirent *entry;
	char path[32];
	DIR *threads;

	if (thread_is_alive(pid))
		return true;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return false;
	while (nr_threads < 2 && (entry = readdir(threads)))
		nr_threads += entry->d_name[0] != '.';
	closedir(threads);
	return nr_threads > 1;
}

/* The command's orphans too. */
static void reap_children(struct watch *watch)
{
	pid_t child;
	int status;

	while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
		if (child != watch->child)
			continue;
		watch->child = 0;
		watch->status = status_of_child(status);
	}
}

static bool has_ended(struct watch *watch)
{
	const struct request *request = watch->request;
	bool (*is_alive)(int task) = request->whole_processes ? process_is_alive : thread_is_alive;

	reap_children(watch);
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
	struct pollfd polls[] = { { watch->signals, POLLIN }, { watch->wakeup, POLLIN } };
	struct rawpmu_count count = { .size = sizeof(count) };
	siginfo_t info;
	int signal;

	if (ppoll(polls, ARRAY_SIZE(polls), &timeout, NULL) > 0 && polls[1].revents)
		rawpmu_get_count(watch->set, 0, &count);
	signal = sigtimedwait(&watch->awaited, &info, &(struct timespec){ 0 });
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
