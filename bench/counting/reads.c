// SPDX-License-Identifier: GPL-2.0-only
/* What reading a counter costs, with whichever back ends and peers work on this machine. */
#include <inttypes.h>

#include "peers.h"
#include "reads.h"

static const struct unit units[] = {
	{ "instructions:uk", "perf::INSTRUCTIONS", PERF_COUNT_HW_INSTRUCTIONS },
	{ "cycles:uk", "perf::CYCLES", PERF_COUNT_HW_CPU_CYCLES },
};

static void show(const char *reader, const char *detail, uint64_t cost)
{
	printf("  %-26s %-20s ", reader, detail);
	if (cost)
		printf("%8" PRIu64 "\n", cost);
	else
		printf("%8s\n", "-");
}

static void show_set(const char *reader, const char *events, const char *backend,
		     uint64_t (*measure)(const struct rawpmu_set *))
{
	struct rawpmu_set *set = started(events, backend);
	char detail[32];

	snprintf(detail, sizeof(detail), "%s, %s", backend,
		 set ? rawpmu_read_path(set, 0) : "unavailable");
	show(reader, detail, set ? measure(set) : 0);
	rawpmu_close(set);
}

static void show_backend(const struct unit *unit, const char *backend)
{
	const char *one = unit->rawpmu;
	char four[128];

	snprintf(four, sizeof(four), "%s,%s,%s,%s", one, one, one, one);
	show_set("inside an empty span", one, backend, inside_empty_span);
	show_set("rawpmu_read", one, backend, cost_of_read);
	show_set("rawpmu_read_ordered", one, backend, cost_of_ordered_read);
	show_set("rawpmu_read_all, 4 events", four, backend, cost_of_read_all);
}

/* This changes neither the policy nor counters that someone has programmed. */
static void show_bare(const struct unit *unit)
{
	uint32_t reg;
	char cpu[16];

	if (machine_status().access == RAWPMU_ACCESS_DEVICE ||
	    cpu_status(sched_getcpu()).programmed)
		return;
	snprintf(cpu, sizeof(cpu), "%d", sched_getcpu());
	if (program(unit->rawpmu, cpu, &reg))
		return;
	show("rawpmu_bare_read", "programmed", cost_of_bare_read(reg));
	rawpmu_program_clear(cpu);
#ifndef __x86_64__
	/* An emulator's cycle counter ticks once an instruction. */
	if (has_feature("emulated"))
		show("rawpmu_bare_cycles", "", cost_of_bare_read(RAWPMU_CYCLE_REGISTER));
#endif
}

static void show_peers(const struct unit *unit)
{
	show("libperf perf_evsel__read", "mapped", cost_of_libperf(unit));
	show("PAPI_read", "", cost_of_papi(unit, 1));
	show("PAPI_read, 4 events", "", cost_of_papi(unit, 4));
	show("read(2)", "", cost_of_system_call(unit));
}

int main(void)
{
	struct rawpmu_set *set = started(units[0].rawpmu, NULL);

	if (!set) {
		printf("No read was measured: %s\n", rawpmu_last_error());
		return has_feature("emulated");
	}
	rawpmu_close(set);
	pin(sched_getcpu());

	/* An emulator's cycles are only its instructions again. */
	for (int i = 0; i < (has_feature("emulated") ? 1 : 2); i++) {
		printf("Between two reads of %s, least of %d:\n", units[i].rawpmu, PAIRS);
		show_bare(&units[i]);
		show_backend(&units[i], "direct");
		if (!has_feature("perf"))
			continue;
		show_backend(&units[i], "perf");
		show_peers(&units[i]);
	}
	return 0;
}
