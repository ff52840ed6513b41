// SPDX-License-Identifier: MIT
/*
 * Arm names a counter in the instruction, so there is a stub for each. <rawpmu/read.h> fixes their
 * registers. The argument is the address of the page's lock, which the index and offset follow.
 *
 * One instruction loads the offset and the second copy of the lock. If an interrupt splits it, it
 * starts again, so no barrier is needed.
 */
#include <stddef.h>

#include "count/stub.h"
#include "uapi/rawpmu.h"

/* clang-format off */
#define EVENT_COUNTERS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
#define BEGIN(name, alignment) \
	".pushsection .text\n.p2align " #alignment "\n" \
	".global " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name ":\n"
#define END(name) ".size " #name ", . - " #name "\n.popsection\n"
#define HIDDEN __attribute__((visibility("hidden")))

#if defined(__aarch64__)

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define LANDING "hint #34\n" /* bti c */
#else
#define LANDING ""
#endif

#define STUB_SIZE 32

#define DIRECT(reg) \
	".p2align 5\n" LANDING \
	"ldr x14, [x16]\n" \
	"mrs x17, " reg "\n" \
	"ldp x15, x16, [x16]\n" \
	"ret\n"

__asm__(BEGIN(rp_direct_stubs, 5)
	".irp n, " EVENT_COUNTERS "\n" DIRECT("pmevcntr\\n\\()_el0") ".endr\n"
	DIRECT("pmccntr_el0")
	END(rp_direct_stubs));

#define BARE_SIZE 16
#define BARE(reg) ".p2align 4\n" LANDING "mrs x17, " reg "\nret\n"

__asm__(BEGIN(rp_bare_stubs, 4)
	".irp n, " EVENT_COUNTERS "\n" BARE("pmevcntr\\n\\()_el0") ".endr\n"
	BARE("pmccntr_el0")
	END(rp_bare_stubs));

/* perf counts up to zero from a negative 32-bit value. */
#define PERF(reg) \
	".p2align 5\n" LANDING \
	"mrs x17, " reg "\n" \
	"sxtw x17, w17\n" \
	"ldp x15, x16, [x16]\n" \
	"ret\n"
#define MISS ".p2align 5\n" LANDING "mvn x15, x14\nret\n"

__asm__(BEGIN(rp_perf_dispatch, 5)
	LANDING
	"ldr x14, [x16]\n"
	"adr x17, 1f\n"
	"ubfx x15, x14, #32, #6\n"
	"add x17, x17, x15, lsl #5\n"
	"br x17\n"
	".p2align 5\n1:\n"
	MISS
	".irp n, " EVENT_COUNTERS "\n" PERF("pmevcntr\\n\\()_el0") ".endr\n"
	PERF("pmccntr_el0")
	PERF("s3_3_c9_c4_0") /* PMICNTR_EL0 */
	".rept 30\n" MISS ".endr\n"
	END(rp_perf_dispatch));
/* clang-format on */

extern const char rp_direct_stubs[] HIDDEN, rp_bare_stubs[] HIDDEN, rp_perf_dispatch[] HIDDEN;

uintptr_t rp_bare_reader(unsigned int slot, bool must_select)
{
	return (uintptr_t)rp_bare_stubs + (size_t)slot * BARE_SIZE;
}

uintptr_t rp_direct_stub(unsigned int slot, bool must_select)
{
	return (uintptr_t)rp_direct_stubs + (size_t)slot * STUB_SIZE;
}

uintptr_t rp_perf_stub(void)
{
	return (uintptr_t)rp_perf_dispatch;
}

#elif defined(__arm__)

/* clang-format off */
#ifdef __thumb__
#define BACK_TO_C ".thumb\n"
#else
#define BACK_TO_C ""
#endif

#define DIRECT_SIZE 16
#define SELECTING_SIZE 64
#define BARE_SIZE 8
#define BARE_SELECTING_SIZE 32

#define BARE(reg) "mrc p15, 0, r12, " reg "\nbx lr\n"
#define DIRECT(reg) \
	"ldr r4, [r0]\n" \
	"mrc p15, 0, r12, " reg "\n" \
	"ldm r0, {r0-r3}\n" \
	"bx lr\n"

/* PMUv3 can name each counter. */
#define NAMING(name, STUB) \
	".arm\n" BEGIN(name, 4) \
	".irp high, 8, 9, 10, 11\n.irp low, 0, 1, 2, 3, 4, 5, 6, 7\n" \
	".if \\high * 8 + \\low < 95\n" STUB("c14, c\\high, \\low") ".endif\n" \
	".endr\n.endr\n" \
	STUB("c9, c13, 0") \
	END(name) BACK_TO_C

__asm__(NAMING(rp_direct_stubs, DIRECT));
__asm__(NAMING(rp_bare_stubs, BARE));

/* A signal handler may select another counter. Then r3 is not 0. */
#define SELECT_AND_READ \
	"mov r3, #\\n\n" \
	"mcr p15, 0, r3, c9, c12, 5\n" \
	".inst 0xf57ff06f\n" /* isb, which an ARMv6 assembler does not know */ \
	"mrc p15, 0, r12, c9, c13, 2\n" \
	"mrc p15, 0, r3, c9, c12, 5\n" \
	"eor r3, r3, #\\n\n"

/* That spoils the lock's first copy in its top bits. */
__asm__(".arm\n" BEGIN(rp_selecting_stubs, 6)
	".irp n, " EVENT_COUNTERS "\n"
	".p2align 6\n"
	"ldr r4, [r0]\n"
	SELECT_AND_READ
	"eor r4, r4, r3, lsl #27\n"
	"ldm r0, {r0-r3}\n"
	"bx lr\n"
	".endr\n"
	END(rp_selecting_stubs) BACK_TO_C);

__asm__(".arm\n" BEGIN(rp_bare_selecting_stubs, 5)
	".irp n, " EVENT_COUNTERS "\n"
	SELECT_AND_READ
	"orr r4, r4, r3\n"
	"bx lr\n"
	".endr\n"
	END(rp_bare_selecting_stubs) BACK_TO_C);
/* clang-format on */

extern const char rp_direct_stubs[] HIDDEN, rp_selecting_stubs[] HIDDEN;
extern const char rp_bare_stubs[] HIDDEN, rp_bare_selecting_stubs[] HIDDEN;

uintptr_t rp_direct_stub(unsigned int slot, bool must_select)
{
	if (must_select && slot != RPMU_SLOT_ARM_CYCLES)
		return (uintptr_t)rp_selecting_stubs + slot * SELECTING_SIZE;
	return (uintptr_t)rp_direct_stubs + slot * DIRECT_SIZE;
}

uintptr_t rp_bare_reader(unsigned int slot, bool must_select)
{
	if (must_select && slot != RPMU_SLOT_ARM_CYCLES)
		return (uintptr_t)rp_bare_selecting_stubs + slot * BARE_SELECTING_SIZE;
	return (uintptr_t)rp_bare_stubs + slot * BARE_SIZE;
}

#else

uintptr_t rp_bare_reader(unsigned int slot, bool must_select)
{
	return RPMU_REGISTER(slot);
}

uintptr_t rp_direct_stub(unsigned int slot, bool must_select)
{
	return 0;
}

#endif

#ifndef __aarch64__
uintptr_t rp_perf_stub(void)
{
	return 0;
}
#endif
