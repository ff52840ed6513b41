// SPDX-License-Identifier: MIT
/* The stubs through which AArch32 reads a counter. */
#ifdef __arm__
#include <math.h>
#include <stddef.h>

#include "count/arch.h"
#include "count/arch/arm-stubs.h"
#include "uapi/rawpmu.h"

/* clang-format off */
#ifdef __thumb__
#define BACK_TO_C ".thumb\n"
#else
#define BACK_TO_C ""
#endif

#define DIRECT_SIZE 16
#define BARE_SIZE 8
#define SELECTING_SIZE 32
#define CHECKING_SIZE 64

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

__asm__(".arm\n" BEGIN(rp_idle_stub, 2) "bx lr\n" END(rp_idle_stub) BACK_TO_C);

/* Before PMUv3, an event counter is selected in PMSELR and then read through PMXEVCNTR. */
__asm__(".arm\n" BEGIN(rp_selected_stub, 3) BARE("c9, c13, 2") END(rp_selected_stub) BACK_TO_C);

#define SELECTING(name, alignment, before, after) \
	".arm\n" BEGIN(name, alignment) \
	".irp n, " EVENT_COUNTERS "\n" \
	".p2align " #alignment "\n" \
	before \
	"mov r3, #\\n\n" \
	"mcr p15, 0, r3, c9, c12, 5\n" \
	".inst 0xf57ff06f\n" /* isb, which an ARMv6 assembler does not know */ \
	"mrc p15, 0, r12, c9, c13, 2\n" \
	after \
	"bx lr\n" \
	".endr\n" \
	END(name) BACK_TO_C

__asm__(SELECTING(rp_selecting_stubs, 5, "ldr r4, [r0]\n", "ldm r0, {r0-r3}\n"));
__asm__(SELECTING(rp_bare_selecting_stubs, 5, "", ""));

/*
 * A signal handler may select another counter. An older module does not change the lock for that,
 * so these look: r3 is then not 0, and spoils the lock's first copy in its top bits.
 */
#define CHECK "mrc p15, 0, r3, c9, c12, 5\neor r3, r3, #\\n\n"

__asm__(SELECTING(rp_checking_stubs, 6, "ldr r4, [r0]\n",
		  CHECK "eor r4, r4, r3, lsl #27\nldm r0, {r0-r3}\n"));
__asm__(SELECTING(rp_bare_checking_stubs, 6, "", CHECK "orr r4, r4, r3\n"));
/* clang-format on */

extern const char rp_direct_stubs[] HIDDEN, rp_bare_stubs[] HIDDEN, rp_selected_stub[] HIDDEN;
extern const char rp_selecting_stubs[] HIDDEN, rp_bare_selecting_stubs[] HIDDEN;
extern const char rp_checking_stubs[] HIDDEN, rp_bare_checking_stubs[] HIDDEN;

struct rp_readers rp_direct_readers(unsigned int slot, const struct rpmu_info *info)
{
	if (info->types[0].version >= RPMU_ARM_PMU_V3 || slot == RPMU_SLOT_ARM_CYCLES)
		return (struct rp_readers){
			.stub = (uintptr_t)rp_direct_stubs + slot * DIRECT_SIZE,
			.bare = (uintptr_t)rp_bare_stubs + slot * BARE_SIZE,
			.span_stub = (uintptr_t)rp_bare_stubs + slot * BARE_SIZE,
		};
	if (info->features & RPMU_FEATURE_KEEPS_SELECTION)
		return (struct rp_readers){
			.stub = (uintptr_t)rp_selecting_stubs + slot * SELECTING_SIZE,
			.bare = (uintptr_t)rp_bare_selecting_stubs + slot * SELECTING_SIZE,
			.span_stub = (uintptr_t)rp_selected_stub,
			.selection = slot + 1,
		};
	return (struct rp_readers){
		.stub = (uintptr_t)rp_checking_stubs + slot * CHECKING_SIZE,
		.bare = (uintptr_t)rp_bare_checking_stubs + slot * CHECKING_SIZE,
	};
}

uintptr_t rp_perf_stub(void)
{
	return 0;
}

bool rp_perf_may_give_registers(void)
{
	return false;
}

double rp_tsc_hertz(void)
{
	return NAN;
}
#endif
