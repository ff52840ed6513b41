// SPDX-License-Identifier: MIT
/*
 * The hooks of -finstrument-functions. `rawpmu regions` preloads them, in place of the C library's,
 * which do nothing. They carry their own copy of the recorder, and lend it to the program's markers.
 */
#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hooks/bind.h"
#include "hooks/probe.h"
#include "region/recorder.h"

RAWPMU_API void rawpmu_hooks_attach(struct rawpmu_markers *markers, rp_probe_fn *probe);

/* The caller's stack pointer. */
#define STACK ((uintptr_t)__builtin_dwarf_cfa())

static rp_hook_fn enter_first, exit_unattached;
static struct rp_markers hooks = { .enter = enter_first, .exit = exit_unattached };
static __thread volatile bool is_preparing;
static void (*next_exit)(int status);

/*
 * The one time that the program's allocator is called, which may itself be instrumented. From then
 * on a hook calls nothing that the program can replace.
 */
static void prepare(void)
{
	static bool has_begun;

	if (!rp_shared_header() || __atomic_exchange_n(&has_begun, true, __ATOMIC_RELAXED))
		return;
	rp_stays_loaded = true;
	rp_prepare_process();
	rp_bind_to_libc();
}

/* Maps the memory before the program can change its user, its root or its environment. */
static void __attribute__((constructor)) announce(void)
{
	int saved_errno = errno;

	is_preparing = true;
	next_exit = dlsym(RTLD_NEXT, "_exit");
	if (rp_shared_header()) {
		__atomic_fetch_add(&rp_shared_header()->nr_preloaded, 1, __ATOMIC_RELAXED);
		rp_bind_now("__cyg_profile_func_exit", __cyg_profile_func_exit);
		if (rp_bind_now("__cyg_profile_func_enter", __cyg_profile_func_enter))
			prepare();
	}
	is_preparing = false;
	errno = saved_errno;
}

/* Fails for a marker in a function that preparing has called. */
static bool prepare_at_marker(void)
{
	if (is_preparing)
		return false;
	is_preparing = true;
	prepare();
	is_preparing = false;
	return true;
}

static void enter_first(const void *function, const void *call_site, uintptr_t stack)
{
	int saved_errno = errno;

	if (!prepare_at_marker())
		return;
	rp_attach_hooks(&hooks, rp_probe_functions);
	errno = saved_errno;
	if (hooks.enter != enter_first)
		hooks.enter(function, call_site, stack);
}

static void exit_unattached(const void *function, const void *call_site, uintptr_t stack)
{
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
	hooks.enter(function, call_site, STACK);
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
	hooks.exit(function, call_site, STACK);
}

void rawpmu_hooks_attach(struct rawpmu_markers *markers, rp_probe_fn *probe)
{
	if (prepare_at_marker())
		rp_attach_markers(markers, probe);
}

/* The next library may be loaded where this one was. */
RAWPMU_API int dlclose(void *handle)
{
	__typeof__(dlclose) *next = dlsym(RTLD_NEXT, "dlclose");
	int result;

	rp_unloading(true);
	result = next(handle);
	rp_unloading(false);
	return result;
}

/* It runs no destructor, and is how most forked children end. */
RAWPMU_API void _exit(int status)
{
	rp_finish_process();
	if (next_exit)
		next_exit(status);
	for (;;)
		syscall(SYS_exit_group, status);
}
