// SPDX-License-Identifier: MIT
/*
 * The hooks of -finstrument-functions. `rawpmu regions` preloads them, in place of the C library's,
 * which do nothing. They carry their own copy of the recorder, and lend it to the program's markers.
 */
#include <errno.h>

#include "hooks/bind.h"
#include "hooks/probe.h"
#include "region/recorder.h"

RAWPMU_API void __cyg_profile_func_enter(void *function, void *call_site);
RAWPMU_API void __cyg_profile_func_exit(void *function, void *call_site);
RAWPMU_API void rawpmu_hooks_attach(struct rawpmu_markers *markers, rp_probe_fn *probe);

/* The caller's stack pointer. */
#define STACK ((uintptr_t)__builtin_dwarf_cfa())

static rp_hook_fn enter_first, exit_unattached;
static struct rp_markers hooks = { .enter = enter_first, .exit = exit_unattached };

/* Maps the memory before the program can change its user, its root or its environment. */
static void __attribute__((constructor)) announce(void)
{
	int saved_errno = errno;
	struct rp_regions_header *header = rp_shared_header();

	if (header) {
		__atomic_fetch_add(&header->nr_preloaded, 1, __ATOMIC_RELAXED);
		rp_bind_now("__cyg_profile_func_enter", __cyg_profile_func_enter);
		rp_bind_now("__cyg_profile_func_exit", __cyg_profile_func_exit);
	}
	errno = saved_errno;
}

static void enter_first(const void *function, const void *call_site, uintptr_t stack)
{
	int saved_errno = errno;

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
	rp_attach_markers(markers, probe);
}
