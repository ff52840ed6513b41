// SPDX-License-Identifier: GPL-2.0-only
/*
 * program SEED faults|instructions LEDGER: makes the calls that the seed decides, and meets its upsets.
 * For each call and each piece of work it appends "PATH CALLS UNITS" to the ledger.
 */
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <initializer_list>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "spin.h"
#include "story.h"

extern "C" const functions these;

constexpr int DEPTH = 3;
constexpr int BURST = 400; /* empty calls, in whose markers the timer may strike */

static uint64_t seed;
static const char *ledger, *own_path;
static bool counts_faults;
static std::atomic<unsigned int> nr_calls;

static thread_local struct fiber {
	ucontext_t context, scheduler;
	call first;
	bool is_done;
} * fiber;

static char *put_path(char *at, const call *self)
{
	if (!self || self->process != getpid())
		return at;
	at = put_path(at, self->parent);
	*at++ = ';';
	return stpcpy(at, self->file->names[self->name]);
}

/* It keeps no descriptor, which the daemon would close. */
static void account(const call *self, int calls, int units)
{
	char line[256], *end = put_path(line, self);
	int fd;

	if (end == line)
		return;
	fd = open(ledger, O_WRONLY | O_APPEND);
	end += snprintf(end, 32, " %d %d\n", calls, units);
	if (write(fd, line + 1, end - line - 1) < 0)
		abort();
	close(fd);
}

static void touch_pages(long count)
{
	size_t size = count * getpagesize();
	char *pages = (char *)mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += getpagesize())
		((volatile char *)pages)[at] = 1;
	munmap(pages, size);
}

void work(const call *self)
{
	if (self->name != HANDLER && mix(self->seed, 10) % 3 == 0)
		return;
	account(self, 0, 1);
	if (counts_faults)
		touch_pages(UNIT_FAULTS);
	else
		spin(UNIT_INSTRUCTIONS / SPIN_INSTRUCTIONS);
	if (fiber && self->name != HANDLER)
		swapcontext(&fiber->context, &fiber->scheduler);
}

/* A call that no jump from inside it leaves. It has few calls below it, and meets no upset. */
static call aside(const call *parent, uint64_t salt, const functions *file = &these)
{
	uint64_t own = mix(seed, salt);

	return { parent, file, own, int(own % NR_NAMES), DEPTH - 1, getpid() };
}

static void make(call self)
{
	self.file->of[style_of(seed)][self.name](&self);
}

/* The same child comes several times, so that its markers are quick too. */
function *prepare_child(call *parent, int index, call *child)
{
	uint64_t own = mix(parent->seed, 20 + index % 2);

	*child = { parent,   parent->file,   own, int(own % NR_NAMES), parent->depth + 1,
		   getpid(), parent->catcher };
	return child->file->of[style_of(seed)][child->name];
}

static thread_local const call *raiser;
static thread_local bool is_aside;

static void on_signal(int number)
{
	call handler = aside(number == SIGUSR1 ? raiser : nullptr, 30);

	if (number == SIGALRM) {
		handler.name = HANDLER;
		handler.depth = DEPTH;
	}
	make(handler);
}

static void meet_signals(call *self)
{
	const itimerval once = { {}, { 0, 100 + long(mix(seed, 31) % 200) } }, never = {};
	call empty = aside(self, 32);

	raiser = self;
	signal(SIGUSR1, on_signal);
	signal(SIGALRM, on_signal);
	raise(SIGUSR1);
	empty.is_empty = true;
	account(&empty, BURST, 0);
	for (int i = 0; i < BURST; i++) {
		if (i % 100 == 1)
			setitimer(ITIMER_REAL, &once, nullptr);
		make(empty);
	}
	setitimer(ITIMER_REAL, &never, nullptr);
}

static void run_fiber()
{
	make(fiber->first);
	fiber->is_done = true;
}

static void meet_fibers(call *self)
{
	constexpr size_t size = 256 << 10;
	struct fiber both[2];

	for (int i = 0; i < 2; i++) {
		both[i].first = aside(self, 40 + i * (mix(seed, 42) % 2));
		both[i].is_done = false;
		getcontext(&both[i].context);
		both[i].context.uc_stack = { mmap(nullptr, size, PROT_READ | PROT_WRITE,
						  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
					     0, size };
		both[i].context.uc_link = &both[i].scheduler;
		makecontext(&both[i].context, run_fiber, 0);
	}
	for (int turn = 0; !both[0].is_done || !both[1].is_done; turn++) {
		fiber = &both[turn % 2];
		if (!fiber->is_done)
			swapcontext(&fiber->scheduler, &fiber->context);
	}
	fiber = nullptr;
}

static void *run_thread(void *salt)
{
	is_aside = true;
	make(aside(nullptr, (uintptr_t)salt));
	return nullptr;
}

static void meet_threads(call *self)
{
	pthread_t threads[2];

	for (uintptr_t i = 0; i < 2; i++)
		pthread_create(&threads[i], nullptr, run_thread, (void *)(50 + i));
	for (pthread_t thread : threads)
		pthread_join(thread, nullptr);
}

static void meet_fork(call *self)
{
	if (!fork()) {
		make(aside(self, 60));
		(mix(seed, 61) % 2 ? exit : _exit)(0);
	}
	wait(nullptr);
}

/* Now and then it outlasts the command's patience. */
static void meet_daemon(call *self)
{
	if (daemon(1, 1))
		abort();
	make(aside(self, 70));
	for (int fd = 0; fd < 2048; fd++)
		close(fd);
	if (mix(seed, 71) % 16 == 0 && nr_calls < 12)
		usleep(1200000);
}

static void meet_plugins(call *self)
{
	for (const char *path : { "./a.so", "./b.so", "./a.so" }) {
		void *plugin = dlopen(path, RTLD_NOW);

		make(aside(self, 80, (const functions *)dlsym(plugin, "these")));
		dlclose(plugin);
	}
}

static void meet_rebuild(call *self)
{
	char other[256];

	snprintf(other, sizeof(other), "%s.new", own_path);
	rename(other, own_path);
}

static void meet_crash(call *self)
{
	prctl(PR_SET_DUMPABLE, 0);
	raise(mix(seed, 90) % 2 ? SIGKILL : SIGSEGV);
}

static void meet_longjmp(call *self)
{
	if (self->catcher)
		longjmp(self->catcher->landing, 1); /* NOLINT(cert-err52-cpp) */
}

static void meet_exception(call *self)
{
	if (self->catcher)
		throw 1;
}

/* Each upset comes at a call of its own, and a jump again at a later one. */
static void meet_upsets(call *self)
{
	static void (*const meet[NR_UPSETS])(call *) = {
		meet_signals, meet_longjmp, meet_exception, meet_fibers,  meet_threads,
		meet_fork,    meet_daemon,  meet_plugins,   meet_rebuild, meet_crash,
	};
	unsigned int number = nr_calls++;

	for (int upset = 0; upset < NR_UPSETS; upset++) {
		unsigned int due = mix(seed, 100 + upset) % 20;
		bool is_jump = upset == LONGJMP || upset == EXCEPTION;

		if (!(upsets_of(seed) >> upset & 1) ||
		    (number != due && (!is_jump || number != due + 7)))
			continue;
		is_aside = !is_jump;
		meet[upset](self);
		is_aside = false;
	}
}

int begin_call(call *self)
{
	if (self->is_empty)
		return 0;
	account(self, 1, 0);
	work(self);
	if (!is_aside)
		meet_upsets(self);
	if (mix(self->seed, 11) % 3 == 0)
		self->catcher = self;
	return self->depth < DEPTH ? int(1 + mix(self->seed, 12) % 3) : 0;
}

int main(int argc, char **argv)
{
	static call top = { nullptr, &these };
	static int turn;

	own_path = argv[0];
	seed = strtoull(argv[1], nullptr, 10);
	counts_faults = !strcmp(argv[2], "faults");
	ledger = argv[3];
	top.seed = seed;
	top.catcher = &top;
	/* What is loaded or set up at the first use would add to some call. */
	try {
		snprintf(nullptr, 0, "%d", argc);
		throw 1;
	} catch (int) { /* NOLINT(bugprone-empty-catch) */
	}
	setjmp(top.landing); /* NOLINT(cert-err52-cpp) */
	while (turn < 4) {
		call first;
		function *callee = prepare_child(&top, turn++, &first);

		try {
			callee(&first);
		} catch (int) { /* NOLINT(bugprone-empty-catch) */
		}
	}
	return 0;
}
