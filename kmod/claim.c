// SPDX-License-Identifier: GPL-2.0-only
/* Holds the PMU, for sets or for a program, against perf and against each other. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "arch.h"
#include "background.h"
#include "claim.h"
#include "resident.h"

static unsigned int claims;

static void settle(void *unused)
{
	struct rawpmu_cpu *cpu = rawpmu_this_cpu();

	rawpmu_sets_out(cpu);
	rawpmu_background_settle(cpu);
	rawpmu_sets_in(cpu);
}

void rawpmu_settle_cpus(void)
{
	on_each_cpu(settle, NULL, true);
}

/* Only a CPU whose registers we have taken needs repairs. */
void rawpmu_watch_perf_as_needed(enum rpmu_access access, enum rpmu_holder holder)
{
	rawpmu_arch_watch_perf(access != RPMU_ACCESS_DEVICE || holder != RPMU_HOLDER_NONE);
}

static void look_for_perf(void *busy)
{
	if (rawpmu_background_busy(rawpmu_this_cpu()))
		WRITE_ONCE(*(bool *)busy, true);
}

static bool perf_is_counting(void)
{
	bool busy = false;

	on_each_cpu(look_for_perf, &busy, true);
	return busy;
}

static void note_firmware_counters(void)
{
	unsigned int id;

	rawpmu_machine.unavailable = 0;
	for_each_online_cpu(id)
		rawpmu_machine.unavailable |= rawpmu_cpu(id)->firmware;
}

static void forget_stopped_firmware(void *unused)
{
	struct rawpmu_cpu *cpu = rawpmu_this_cpu();

	cpu->firmware = rawpmu_counters_enabled(cpu->firmware);
}

/* An MSR tool that had every counter would otherwise stop anyone from ever asking again. */
void rawpmu_recheck_firmware(void)
{
	if (!IS_ENABLED(CONFIG_X86_64) || claims || !rawpmu_machine.unavailable)
		return;
	on_each_cpu(forget_stopped_firmware, NULL, true);
	note_firmware_counters();
}

static void release(void)
{
	rawpmu_arch_let_perf_in();
	rawpmu_machine.holder = RPMU_HOLDER_NONE;
	rawpmu_machine.read_in_place = 0;
	rawpmu_settle_cpus();
}

/* On x86 a reservation tells whether perf is there, and the registers tell who else is. */
static bool reserve_then_take(enum rpmu_holder holder)
{
	if (!rawpmu_arch_lock_perf_out())
		return false;
	if (perf_is_counting()) {
		rawpmu_arch_let_perf_in();
		return false;
	}
	note_firmware_counters();
	rawpmu_machine.holder = holder;
	rawpmu_settle_cpus();
	return true;
}

/* On Arm the lock would displace perf's events, and itself changes the registers. */
static bool take_then_lock(enum rpmu_holder holder)
{
	if (perf_is_counting())
		return false;
	rawpmu_machine.holder = holder;
	rawpmu_settle_cpus();
	if (!rawpmu_arch_lock_perf_out()) {
		release();
		return false;
	}
	/* For any event of perf's that came in between. */
	rawpmu_settle_cpus();
	return true;
}

static int acquire(enum rpmu_holder holder, const char **why)
{
	bool acquired;

	rawpmu_watch_perf_as_needed(rawpmu_machine.access, holder);
	cpus_read_lock();
	acquired = IS_ENABLED(CONFIG_X86_64) ? reserve_then_take(holder) : take_then_lock(holder);
	cpus_read_unlock();
	if (acquired)
		return 0;

	rawpmu_watch_perf_as_needed(rawpmu_machine.access, RPMU_HOLDER_NONE);
	return rawpmu_refuse(why, EBUSY, "perf is using the PMU; wait for it to finish");
}

int rawpmu_claim(enum rpmu_holder holder, const char **why)
{
	int err = 0;

	if (!claims)
		err = acquire(holder, why);
	else if (rawpmu_machine.holder == holder)
		err = 0;
	else if (rawpmu_machine.holder == RPMU_HOLDER_PROGRAM)
		err = rawpmu_refuse(why, EBUSY,
				    "'rawpmu program' holds the PMU; run 'rawpmu program --clear'");
	else
		err = rawpmu_refuse(
			why, EBUSY,
			"open sets hold the PMU; end the programs that 'fuser /dev/rawpmu' lists");
	if (!err)
		claims++;
	return err;
}

void rawpmu_unclaim(void)
{
	if (--claims)
		return;
	cpus_read_lock();
	release();
	cpus_read_unlock();
	rawpmu_watch_perf_as_needed(rawpmu_machine.access, RPMU_HOLDER_NONE);
}

/* For a CPU that is coming online, and has settled. */
void rawpmu_claim_this_cpu(void)
{
	if (rawpmu_machine.holder == RPMU_HOLDER_NONE)
		return;
	rawpmu_arch_lock_perf_out_of(smp_processor_id());
	local_irq_disable();
	settle(NULL);
	local_irq_enable();
}
