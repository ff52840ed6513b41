/* SPDX-License-Identifier: MIT */
/* What an Arm handle calls to sample its register. x86 needs no stub, and gets 0. */
#ifndef RP_COUNT_STUB_H
#define RP_COUNT_STUB_H

#include <rawpmu/bare.h>
#include <stdbool.h>

/* For a counter that the module keeps in @slot. Before PMUv3, counters have to be selected. */
uintptr_t rp_direct_stub(unsigned int slot, bool must_select);

/* For whichever counter perf's page names; only arm64 has one. */
uintptr_t rp_perf_stub(void);

/* What rp_read_bare() takes for such a counter: a shorter stub, or on x86 its number. */
uintptr_t rp_bare_reader(unsigned int slot, bool must_select);

/* Reads just the register. Sets bits in @spoilt if a signal handler selected another meanwhile. */
RAWPMU_INLINE uint64_t rp_read_bare(uintptr_t reader, uint32_t *spoilt)
{
#if defined(__x86_64__)
	return rawpmu_bare_read(reader);
#elif defined(__aarch64__)
	register uint64_t value __asm__("x17");

	__asm__ __volatile__("blr %1" : "=r"(value) : "r"(reader) : "x30", "memory");
	return value;
#else
	register uint32_t value __asm__("r12"), lost __asm__("r4") = *spoilt;

	__asm__ __volatile__("blx %2"
			     : "=r"(value), "+r"(lost)
			     : "r"(reader)
			     : "r3", "lr", "memory");
	*spoilt = lost;
	return value;
#endif
}

#endif
