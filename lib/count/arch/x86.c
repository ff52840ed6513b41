// SPDX-License-Identifier: MIT
/* Reads on x86-64, which names a counter by number and so needs no stubs. */
#ifdef __x86_64__
#include <cpuid.h>
#include <math.h>
#include <rawpmu/read.h>

#include "count/arch.h"
#include "uapi/rawpmu.h"

_Static_assert(sizeof(struct rawpmu_counter) == sizeof(struct rpmu_page_entry),
	       "each entry lies exactly a page above its handle");

struct rp_readers rp_direct_readers(unsigned int slot, const struct rpmu_info *info)
{
	return (struct rp_readers){ .bare = RPMU_REGISTER(slot) };
}

uintptr_t rp_perf_stub(void)
{
	return 0;
}

bool rp_perf_may_give_registers(void)
{
	return true;
}

double rp_tsc_hertz(void)
{
	unsigned int denominator, numerator, crystal, megahertz, unused;

	if (__get_cpuid(0x15, &denominator, &numerator, &crystal, &unused) && denominator &&
	    numerator && crystal)
		return (double)crystal * numerator / denominator;
	if (__get_cpuid(0x16, &megahertz, &unused, &unused, &unused) && megahertz)
		return megahertz * 1e6;
	return NAN;
}
#endif
