// SPDX-License-Identifier: GPL-2.0-only
/* Draws a scenario that this machine can run. */
#include "model.h"
#include "scenario.h"

/* More than any guest has counters. */
#define TOO_MANY 14

/* A suspend takes seconds. */
#define SUSPEND_ODDS 5

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static void append(struct scenario *scenario, const char *text)
{
	size_t used = strlen(scenario->list);

	snprintf(scenario->list + used, sizeof(scenario->list) - used, "%s", text);
}

static void add(struct scenario *scenario, const char *name, struct event event)
{
	if (scenario->nr_events && scenario->list[strlen(scenario->list) - 1] != '{')
		append(scenario, ",");
	append(scenario, name);
	scenario->events[scenario->nr_events++] = event;
}

static struct event at_rate(uint64_t rate)
{
	return (struct event){ .per_unit = rate * UNIT_INSTRUCTIONS };
}

/* QEMU's Arm cores take one cycle for each instruction. */
static struct event cycles(void)
{
	return at_rate(has_feature("model") ? MODEL_CYCLES_RATE : 1);
}

static void add_raw(struct scenario *scenario, bool takes_turns)
{
	struct event event = at_rate(has_feature("model") ? model_rate(0x11, 0) : 1);

	event.takes_turns = takes_turns;
	add(scenario, has_feature("model") ? "r11:u" : "r8:u", event);
}

static void add_turns(struct scenario *scenario)
{
	scenario->multiplexed = true;
	for (int i = 0; i < TOO_MANY; i++)
		add_raw(scenario, true);
}

static void draw_hardware_events(struct scenario *scenario)
{
	switch (below(has_feature("hybrid") ? 8 : 6)) {
	case 0:
		add(scenario, "instructions:u", at_rate(1));
		break;
	case 1:
		append(scenario, "{");
		add(scenario, "instructions", at_rate(1));
		add(scenario, "cycles", cycles());
		append(scenario, "}:u");
		add_raw(scenario, false);
		break;
	case 2:
		add_turns(scenario);
		break;
	case 3:
		add(scenario, "cycles:uD", cycles());
		add_turns(scenario);
		break;
	case 4:
		add(scenario, "instructions:uD", at_rate(1));
		add(scenario, "cycles:uP", cycles());
		break;
	case 5:
		add(scenario, "cycles:u", cycles());
		add(scenario, scenario->unprivileged ? "instructions:u" : "instructions:uk",
		    (struct event){ UNIT_INSTRUCTIONS, .with_kernel = !scenario->unprivileged });
		break;
	default:
		add(scenario, "cpu_atom/instructions/u",
		    (struct event){ UNIT_INSTRUCTIONS, .small_core_only = true });
		add(scenario, "cycles:u", cycles());
	}
}

static void draw_events(struct scenario *scenario)
{
	unsigned int mix = below(8);

	/* Without perf, only a thread's own faults are known while it runs. */
	if (!has_feature("perf-events") && scenario->target != THREAD)
		mix = 7;
	if (mix)
		draw_hardware_events(scenario);
	if (mix < 5)
		add(scenario, has_feature("perf-events") ? "page-faults:u" : "page-faults",
		    (struct event){ UNIT_FAULTS, .software = true });
	scenario->multiplexed |= !below(3);
}

static bool can_befall(const struct scenario *scenario, enum upset upset)
{
	switch (upset) {
	case HOTPLUG:
	case CORE_TYPE:
		return has_feature("smp");
	case SUSPEND:
		return has_feature("suspend") && !below(SUSPEND_ODDS);
	case EVICTION:
		return has_feature("perf");
	case SHORT_THREADS:
		return true;
	case EXIT:
		return scenario->target != THREAD && !scenario->resets;
	default:
		return scenario->target != THREAD;
	}
}

static void draw_upsets(struct scenario *scenario)
{
	size_t wanted = below(4) ? 1 + below(MAX_UPSETS) : 0;

	while (scenario->nr_upsets < wanted) {
		enum upset upset = below(UPSETS);

		if (!can_befall(scenario, upset))
			continue;
		scenario->upsets[scenario->nr_upsets++] = upset;
		if (upset == EXIT)
			break;
	}
}

void draw(struct scenario *scenario, unsigned int seed)
{
	srandom(seed);
	*scenario = (struct scenario){
		.backend = has_feature("perf") && below(3) ? "perf" : "direct",
	};
	scenario->target = below(TARGETS);
	scenario->first_cpu = (int)below(nr_cpus());
	scenario->unprivileged = (scenario->target == THREAD || scenario->target == COMMAND) &&
				 below(2);
	scenario->resumes = below(2);
	scenario->resets = !below(4);
	draw_events(scenario);
	draw_upsets(scenario);
	if (!has_feature("follows") && (scenario->unprivileged || below(2)))
		scenario->access = RAWPMU_ACCESS_READ;
}

void describe(const struct scenario *scenario)
{
	static const char *const targets[] = { "thread", "task", "children", "command", "CPUs" };
	static const char *const upsets[] = {
		"hotplug", "suspend",	    "eviction",	 "exec",
		"exit",	   "short threads", "privilege", "core type",
	};

	printf("# %s back end, %s, from CPU %d, %s", scenario->backend, targets[scenario->target],
	       scenario->first_cpu, scenario->list);
	for (size_t i = 0; i < scenario->nr_upsets; i++)
		printf("; %s", upsets[scenario->upsets[i]]);
	printf("%s%s%s%s\n", scenario->multiplexed ? "; may multiplex" : "",
	       scenario->unprivileged ? "; unprivileged" : "", scenario->resumes ? "; resumes" : "",
	       scenario->resets ? "; resets" : "");
}
