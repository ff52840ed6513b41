// SPDX-License-Identifier: GPL-2.0-only
/* Gives CPUs free-running counters. Each program holds one claim, for as long as a CPU has it. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "claim.h"
#include "compat.h"
#include "event.h"
#include "program.h"
#include "user_access.h"

static u64 last_id;
static bool paused_for_us;

bool rawpmu_watchdog_paused(void)
{
	return paused_for_us;
}

static void free_program(struct rawpmu_program *program)
{
	kvfree(program->events);
	kvfree(program);
}

static void assign(const struct cpumask *cpus, struct rawpmu_program *program)
{
	unsigned int id, freed = 0;

	cpus_read_lock();
	for_each_cpu(id, cpus) {
		struct rawpmu_cpu *cpu = rawpmu_cpu(id);

		if (cpu->program && !--cpu->program->users) {
			free_program(cpu->program);
			freed++;
		}
		cpu->program = program;
	}
	rawpmu_sync_cpus();
	cpus_read_unlock();

	while (freed--)
		rawpmu_unclaim();
	if (rawpmu_machine.holder != RPMU_HOLDER_PROGRAM)
		paused_for_us = false;
}

static int claim_for(const struct rawpmu_events *events, const char **why)
{
	int err;

	if (events->nr_groups > 1)
		return rawpmu_refuse(why, EINVAL, "free-running counters cannot take turns");
	err = rawpmu_claim(RPMU_HOLDER_PROGRAM, why);
	if (err || !(events->slots & rawpmu_machine.unavailable))
		return err;
	rawpmu_unclaim();
	return rawpmu_refuse(why, EAGAIN, "a counter is not free; ask again which are");
}

int rawpmu_program(const struct cpumask *cpus, const struct rpmu_event *events, unsigned int count,
		   bool watchdog_paused, const char **why)
{
	struct rawpmu_program *program;
	int err;

	program = kvzalloc(struct_size(program, requested, count), GFP_KERNEL);
	if (!program)
		return -ENOMEM;
	memcpy(program->requested, events, array_size(count, sizeof(*events)));
	program->id = ++last_id;
	program->users = cpumask_weight(cpus);
	program->events = rawpmu_events_new(events, count, false, why);
	if (IS_ERR(program->events)) {
		err = PTR_ERR(program->events);
		kvfree(program);
		return err;
	}

	err = claim_for(program->events, why);
	if (err) {
		free_program(program);
		return err;
	}
	rawpmu_user_access_prepare_cpu_counters();
	assign(cpus, program);
	paused_for_us |= watchdog_paused;
	return 0;
}

void rawpmu_program_clear(const struct cpumask *cpus)
{
	if (rawpmu_machine.holder == RPMU_HOLDER_PROGRAM)
		assign(cpus, NULL);
}
