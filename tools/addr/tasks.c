// SPDX-License-Identifier: MIT
/* Profiles a command, a load, a running process or whole CPUs. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "addr.h"
#include "command.h"
#include "support.h"

#define POLL_MS 100

/*
 * The child sends a byte when it is ready, and waits for one before it goes on. After that it
 * sends another only if its exec fails.
 */
struct child {
	pid_t pid;
	int socket;
};

volatile sig_atomic_t interruption;
static volatile pid_t forward_to;

static bool say(int socket)
{
	return send(socket, "", 1, MSG_NOSIGNAL) == 1;
}

static bool hear(int socket)
{
	ssize_t length;
	char byte;

	do
		length = recv(socket, &byte, 1, 0);
	while (length < 0 && errno == EINTR);
	return length == 1;
}

static int run_command(char **command, int socket)
{
	int status;

	if (!say(socket) || !hear(socket))
		return EXIT_FAILURE;
	execvp(command[0], command);
	status = status_of_exec(errno);
	warn("cannot run %s", command[0]);
	say(socket);
	return status;
}

static int run_load(const struct request *request, int socket)
{
	struct load load;

	if (find_load(&load, request))
		return EXIT_FAILURE;
	if (load.init)
		load.init();
	if (!say(socket) || !hear(socket))
		return EXIT_FAILURE;
	close(socket);
	load.run();
	fflush(NULL);
	return EXIT_SUCCESS;
}

/* Tells whether the child became ready. */
static bool spawn(struct child *child, const struct request *request)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		err(EXIT_FAILURE, "cannot make a socket");
	/* If our parent left it ignored, the child's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	child->pid = fork();
	if (child->pid < 0)
		err(EXIT_FAILURE, "cannot start a process");
	if (!child->pid) {
		close(pair[0]);
		if (request->keeps_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		_exit(request->command ? run_command(request->command, pair[1]) :
					 run_load(request, pair[1]));
	}
	close(pair[1]);
	child->socket = pair[0];
	return hear(child->socket);
}

static int reap(struct child *child)
{
	int status = 0;

	close(child->socket);
	while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
		;
	forward_to = 0;
	if (WIFSIGNALED(status))
		warnx("the program was ended by a signal: %s", strsignal(WTERMSIG(status)));
	return status_of_child(status);
}

static void note_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	interruption = number;
	/* A signal from the terminal has reached the child already. */
	if (forward_to && info->si_code <= 0)
		kill(forward_to, number);
	errno = saved;
}

void catch_interruptions(void)
{
	struct sigaction action = { .sa_sigaction = note_signal, .sa_flags = SA_SIGINFO };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

static bool is_over(const struct child *child)
{
	siginfo_t info = { 0 };

	if (!child->pid)
		return interruption;
	return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

static int follow(struct profile *profile, const struct child *child)
{
	int running;

	do {
		running = rawpmu_sampler_wait(profile->sampler, POLL_MS);
		if (running < 0)
			return library_error();
		if (profile_drain(profile))
			return EXIT_FAILURE;
	} while (running && !is_over(child));
	profile->ran = true;
	return EXIT_SUCCESS;
}

/* Every thread takes a descriptor on every CPU. */
static void allow_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int begin(struct profile *profile, const struct child *child)
{
	const struct request *request = profile->request;
	struct rawpmu_sampler_options target = request->target;

	target.flags |= RAWPMU_SAMPLE_MAPPINGS;
	if (!(target.flags & RAWPMU_SAMPLE_CPUS)) {
		target.flags |= RAWPMU_SAMPLE_INHERIT;
		target.flags |= !target.id && request->command ? RAWPMU_SAMPLE_FROM_EXEC :
								 RAWPMU_SAMPLE_PROCESS;
		target.id = target.id ?: child->pid;
	}
	allow_descriptors();
	if (profile_open(profile, &request->source, &target))
		return EXIT_FAILURE;
	if (!(target.flags & RAWPMU_SAMPLE_FROM_EXEC) && rawpmu_sampler_start(profile->sampler))
		return library_error();
	return EXIT_SUCCESS;
}

int profile_tasks(struct profile *profile)
{
	const struct request *request = profile->request;
	struct child child = { 0 };
	int status;

	if (!request->command && !request->library && !request->own_loop) {
		catch_interruptions();
		return begin(profile, &child) ?: follow(profile, &child);
	}
	if (!spawn(&child, request))
		return reap(&child) ?: EXIT_FAILURE;
	forward_to = child.pid;
	catch_interruptions();
	status = begin(profile, &child);
	if (!status && say(child.socket) && !hear(child.socket))
		status = follow(profile, &child);
	return reap(&child) ?: status;
}
