// SPDX-License-Identifier: MIT
/* One pass of the harness: warms up, takes the samples, and subtracts its own overhead. */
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

/* The span of each event in the last call. */
struct readings {
	struct rawpmu_span spans[RAWPMU_MAX_EVENTS];
	uint64_t spent[RAWPMU_MAX_EVENTS];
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

/*
 * The overhead is measured by calling idle() through these same instructions. So this must not be
 * inlined, and the volatile load keeps the compiler from specialising it for idle().
 */
static __attribute__((noinline)) void call_in_first_span(const struct rp_pass *pass,
							 struct readings *readings)
{
	void (*function)(void *arg) = *(void (*const volatile *)(void *)) & pass->function;
	void *arg = pass->arg;
	struct rawpmu_span span;

	rawpmu_span_begin_ordered(&span, rawpmu_counter(pass->set, 0));
	function(arg);
	readings->spent[0] = rawpmu_span_end_ordered(&span);
	readings->spans[0] = span;
}

/* The spans nest with the first event's innermost, where it sees nothing but the call. */
static void call_in_spans(const struct rp_pass *pass, struct readings *readings)
{
	size_t nr_events = rawpmu_size(pass->set);

	for (size_t i = nr_events - 1; i > 0; i--)
		rawpmu_span_begin_ordered(&readings->spans[i], rawpmu_counter(pass->set, i));
	call_in_first_span(pass, readings);
	for (size_t i = 1; i < nr_events; i++)
		readings->spent[i] = rawpmu_span_end_ordered(&readings->spans[i]);
}

/* Such a span gives 0, which would pass for a count. */
static bool counter_fell(const struct rawpmu_span *span, uint64_t spent)
{
	return !spent && rawpmu_read(span->start.counter) < span->start.count;
}

static void take_sample(struct rp_pass *pass, struct readings *readings)
{
	size_t nr_events = rawpmu_size(pass->set);
	long switches;
	bool clean;
	int cpu;

	if (pass->options->prepare)
		pass->options->prepare(pass->arg);
	cpu = sched_getcpu();
	switches = context_switches();
	call_in_spans(pass, readings);
	clean = switches == context_switches() && cpu == sched_getcpu();
	for (size_t i = 0; i < nr_events; i++) {
		if (counter_fell(&readings->spans[i], readings->spent[i]))
			clean = false;
		pass->samples[i * pass->capacity + pass->nr_samples] = readings->spent[i];
	}
	if (clean)
		pass->nr_samples++;
	else
		pass->nr_dropped++;
}

/* The time limit applies only if the user chose neither the warm-up nor the number of samples. */
static void warm_up(struct rp_pass *pass, struct readings *readings)
{
	const struct rawpmu_harness_options *options = pass->options;
	bool timed = !options->warmup && !options->samples;
	double end = rp_now() + BUDGET_SECONDS / 10;
	size_t calls = options->warmup;

	if (!calls)
		calls = (pass->capacity + 9) / 10;
	for (size_t i = 0; i < calls; i++) {
		if (timed && i > 0 && rp_now() > end)
			break;
		take_sample(pass, readings);
		pass->nr_samples = 0;
		pass->nr_dropped = 0;
	}
}

static void collect(struct rp_pass *pass, struct readings *readings)
{
	double end = rp_now() + BUDGET_SECONDS;
	size_t wanted = pass->capacity;

	warm_up(pass, readings);
	while (pass->nr_samples < wanted &&
	       pass->nr_samples + pass->nr_dropped < ATTEMPTS_PER_SAMPLE * wanted) {
		take_sample(pass, readings);
		if (!pass->options->samples && rp_now() > end)
			wanted = FEWEST_SAMPLES;
	}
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

static void subtract_overhead(struct rp_pass *pass, struct rp_pass *overhead)
{
	if (!overhead->nr_samples) {
		pass->nr_dropped += pass->nr_samples;
		pass->nr_samples = 0;
		return;
	}
	for (size_t event = 0; event < rawpmu_size(pass->set); event++) {
		uint64_t cost = rp_median(&overhead->samples[event * overhead->capacity],
					  overhead->nr_samples);
		uint64_t *samples = &pass->samples[event * pass->capacity];

		for (size_t i = 0; i < pass->nr_samples; i++) {
			if (samples[i] > cost)
				samples[i] -= cost;
			else
				samples[i] = 0;
		}
	}
}

int rp_pass_run(struct rp_pass *pass)
{
	static const struct rawpmu_harness_options idle_options = { .samples = IDLE_SAMPLES };
	struct rp_pass overhead = { pass->set, idle, NULL, &idle_options,
				    .capacity = IDLE_SAMPLES };
	struct readings readings = { 0 };
	int err;

	pass->capacity = pass->options->samples ?: DEFAULT_SAMPLES;
	err = allocate(pass);
	if (err)
		return err;
	err = allocate(&overhead);
	if (err)
		return err;
	collect(pass, &readings);
	/* Measure the overhead last, so that the CPU runs at the frequency that the function saw. */
	collect(&overhead, &readings);
	subtract_overhead(pass, &overhead);
	free(overhead.samples);
	return 0;
}
