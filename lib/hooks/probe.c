// SPDX-License-Identifier: MIT
/*
 * The calls that region/calibrate.c describes, as those of inlined functions: each hook takes its two
 * arguments and a call, and nothing else. A real call's frame is the program's own work.
 */
#include "hooks/probe.h"

void rp_probe_functions(int unused)
{
	static char functions[3];
	void *lone = &functions[0], *outer = &functions[1], *inner = &functions[2];
	void *call_site = __builtin_return_address(0);

	/* Has each argument copied from a register, which is one instruction anywhere. */
	__asm__ __volatile__("" : "+r"(lone), "+r"(outer), "+r"(inner), "+r"(call_site));
	__cyg_profile_func_enter(lone, call_site);
	__cyg_profile_func_exit(lone, call_site);
	__cyg_profile_func_enter(outer, call_site);
	__cyg_profile_func_enter(inner, call_site);
	__cyg_profile_func_exit(inner, call_site);
	__cyg_profile_func_exit(outer, call_site);
	/* Rules out a tail call, which would put the return inside. */
	__asm__ __volatile__("");
}
