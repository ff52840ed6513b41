// SPDX-License-Identifier: MIT
/* The calls that region/calibrate.c describes. Only this file is built with -finstrument-functions. */
#include "hooks/probe.h"

static __attribute__((noinline)) void lone(void)
{
	__asm__ __volatile__("");
}

static __attribute__((noinline)) void inner(void)
{
	__asm__ __volatile__("");
}

static __attribute__((noinline)) void outer(void)
{
	inner();
}

__attribute__((no_instrument_function)) void rp_probe_functions(int unused)
{
	lone();
	outer();
}
