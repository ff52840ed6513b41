// SPDX-License-Identifier: MIT
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/error.h"
#include "report/pass.h"
#include "report/statistics.h"
#include "util/system.h"

#define DEFAULT_SAMPLES 1000
#define FEWEST_SAMPLES 10
#define BUDGET_SECONDS 1.0
#define ATTEMPTS_PER_SAMPLE 3
#define IDLE_SAMPLES 51

struct readings {
	uint64_t before[RAWPMU_MAX_EVENTS], after[RAWPMU_MAX_EVENTS];
};

static long context_switches(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void idle(void *arg)
{
}

/* The idle function must go through the very same instructions, so there is one copy of them. */
static __attribute__((noinline)) int bracket(const struct rp_pass *pass, struct readings *readings)
{
	void (*function)(void *arg) = *(void (*const volatile *)(void *)) & pass->function;
	int err = rawpmu_read_all_ordered(pass->set, readings->before);

	function(pass->arg);
	return rawpmu_read_all_ordered(pass->set, readings->after) ?: err;
}

static int take_sample(struct rp_pass *pass, struct readings *readings)
{
	size_t nr_events = rawpmu_size(pass->set);
	long switches;
	int cpu, err;
	bool clean;

	if (pass->options->prepare)
		pass->options->prepare(pass->arg);
	cpu = sched_getcpu();
	switches = context_switches();
	err = bracket(pass, readings);
	clean = switches == context_switches() && cpu == sched_getcpu();
	for (size_t i = 0; i < nr_events; i++) {
		clean &= readings->after[i] >= readings->before[i];
		pass->samples[i * pass->capacity + pass->nr_samples] = readings->after[i] -
								       readings->before[i];
	}
	pass->nr_samples += clean;
	pass->nr_dropped += !clean;
	return err;
}

/* A number of calls that the user chose is made however long they take. */
static int warm_up(struct rp_pass *pass, struct readings *readings)
{
	const struct rawpmu_harness_options *options = pass->options;
	size_t calls = options->warmup ?: (pass->capacity + 9) / 10;
	bool timed = !options->warmup && !options->samples;
	double end = rp_now() + BUDGET_SECONDS / 10;
	int err = 0;

	for (size_t i = 0; i < calls && !err && !(timed && i && rp_now() > end); i++) {
		err = take_sample(pass, readings);
		pass->nr_samples = pass->nr_dropped = 0;
	}
	return err;
}

static int collect(struct rp_pass *pass, struct readings *readings)
{
	double end = rp_now() + BUDGET_SECONDS;
	size_t wanted = pass->capacity;
	int err = warm_up(pass, readings);

	while (!err && pass->nr_samples < wanted &&
	       pass->nr_samples + pass->nr_dropped < ATTEMPTS_PER_SAMPLE * wanted) {
		err = take_sample(pass, readings);
		if (!pass->options->samples && rp_now() > end)
			wanted = FEWEST_SAMPLES;
	}
	return err;
}

static int allocate(struct rp_pass *pass)
{
	size_t size = pass->capacity * rawpmu_size(pass->set) * sizeof(*pass->samples);

	pass->samples = malloc(size);
	if (!pass->samples)
		return rp_no_memory();
	/* Take the page faults now. */
	memset(pass->samples, 0xff, size);
	return 0;
}

static void subtract(struct rp_pass *pass, struct rp_pass *own)
{
	if (!own->nr_samples) {
		pass->nr_dropped += pass->nr_samples;
		pass->nr_samples = 0;
		return;
	}
	for (size_t event = 0; event < rawpmu_size(pass->set); event++) {
		uint64_t cost = rp_median(&own->samples[event * own->capacity], own->nr_samples);
		uint64_t *samples = &pass->samples[event * pass->capacity];

		for (size_t i = 0; i < pass->nr_samples; i++)
			samples[i] = samples[i] > cost ? samples[i] - cost : 0;
	}
}

int rp_pass_run(struct rp_pass *pass)
{
	static const struct rawpmu_harness_options idle_options = { .samples = IDLE_SAMPLES };
	struct rp_pass own = { pass->set, idle, NULL, &idle_options, .capacity = IDLE_SAMPLES };
	struct readings readings = { 0 };
	int err;

	pass->capacity = pass->options->samples ?: DEFAULT_SAMPLES;
	err = allocate(pass) ?: allocate(&own);
	/* Its own cost second, when the clock rate has settled to what the function saw. */
	err = err ?: collect(pass, &readings) ?: collect(&own, &readings);
	if (!err)
		subtract(pass, &own);
	free(own.samples);
	return err;
}
