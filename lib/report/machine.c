// SPDX-License-Identifier: MIT
/* Reads the facts about this machine that formulas use and results record. */
#include <math.h>
#include <rawpmu/events.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "base/targets.h"
#include "count/arch.h"
#include "report/machine.h"
#include "util/macros.h"
#include "util/system.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"
#define PMU_FOLDER "/sys/bus/event_source/devices/"
#define MIDR_REVISION 0x00f0000fu

static double count_cpus(const char *path)
{
	cpu_set_t cpus;

	if (rp_read_cpus(path, &cpus))
		return NAN;
	return CPU_COUNT(&cpus);
}

static double cpus_online(void)
{
	return count_cpus(CPU_FOLDER "online");
}

static double cpus_present(void)
{
	return count_cpus(CPU_FOLDER "present");
}

static double threads_per_core(void)
{
	return count_cpus(CPU_FOLDER "cpu0/topology/thread_siblings_list");
}

static double smt_on(void)
{
	return threads_per_core() > 1;
}

static double cores(void)
{
	return ceil(cpus_online() / threads_per_core());
}

static double packages(void)
{
	return ceil(cpus_online() / count_cpus(CPU_FOLDER "cpu0/topology/package_cpus_list"));
}

static double dies(void)
{
	return ceil(cpus_online() / count_cpus(CPU_FOLDER "cpu0/topology/die_cpus_list"));
}

static double cores_per_package(void)
{
	return cores() / packages();
}

/* A set counts a thread or a CPU, which is a whole core only without SMT. */
static double core_wide(void)
{
	return !smt_on();
}

static double slots(void)
{
	char path[128];
	long count;

	snprintf(path, sizeof(path), PMU_FOLDER "%s/caps/slots", rawpmu_model_core(NULL, 0)->pmu);
	count = rp_read_number(path, 0);
	if (count <= 0)
		return NAN;
	return (double)count;
}

static double tsc_frequency_of_all_cpus(void)
{
	return cpus_online() * rp_tsc_hertz();
}

double rp_machine_constant(const char *name)
{
	static const struct {
		const char *name;
		double (*get)(void);
	} constants[] = {
		{ "smt_on", smt_on },
		{ "hyperthreading_on", smt_on },
		{ "threads_per_core", threads_per_core },
		{ "core_wide", core_wide },
		{ "num_cpus", cpus_present },
		{ "num_cpus_online", cpus_online },
		{ "system.sockets[0].cpus.count * system.socket_count", cpus_online },
		{ "num_cores", cores },
		{ "num_dies", dies },
		{ "num_packages", packages },
		{ "socket_count", packages },
		{ "cores_per_socket", cores_per_package },
		{ "slots", slots },
		{ "system_tsc_freq", tsc_frequency_of_all_cpus },
	};

	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (!strcasecmp(name, constants[i].name))
			return constants[i].get();
	return NAN;
}

static bool same_core_type(unsigned long midr_a, unsigned long midr_b)
{
	return !((midr_a ^ midr_b) & ~MIDR_REVISION);
}

bool rp_machine_is(const char *id)
{
	uint32_t ours = rawpmu_model_core(NULL, 0)->hardware_id;
	uint32_t wanted = strtoul(id, NULL, 16);

	return ours && same_core_type(ours, wanted) && ours >= wanted;
}

/* Whether any of @cpus has this core type: by its MIDR if sysfs has that, else by its PMU. */
static bool is_among(const struct rawpmu_core_type *core, const cpu_set_t *cpus)
{
	char path[128];
	cpu_set_t pmu_cpus;

	snprintf(path, sizeof(path), PMU_FOLDER "%s/cpus", core->pmu);
	if (rp_read_cpus(path, &pmu_cpus))
		CPU_ZERO(&pmu_cpus);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		long midr;

		if (!CPU_ISSET(cpu, cpus))
			continue;
		snprintf(path, sizeof(path), CPU_FOLDER "cpu%d/regs/identification/midr_el1", cpu);
		midr = rp_read_number(path, 0);
		if (midr && same_core_type(midr, core->hardware_id))
			return true;
		if (!midr && (!CPU_COUNT(&pmu_cpus) || CPU_ISSET(cpu, &pmu_cpus)))
			return true;
	}
	return false;
}

void rp_machine_cores(const cpu_set_t *cpus, char *names, size_t size)
{
	bool hybrid = rawpmu_model_core(NULL, 1);

	names[0] = '\0';
	for (unsigned int i = 0; rawpmu_model_core(NULL, i); i++) {
		const struct rawpmu_core_type *core = rawpmu_model_core(NULL, i);
		size_t length = strlen(names);

		if (!cpus || !hybrid || is_among(core, cpus))
			snprintf(names + length, size - length, "%s%s", length ? "+" : "",
				 core->name);
	}
}

void rp_machine_governor(char *name, size_t size)
{
	char path[128];

	snprintf(path, sizeof(path), CPU_FOLDER "cpu%d/cpufreq/scaling_governor", sched_getcpu());
	rp_read_line(path, name, size);
}
