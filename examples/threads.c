// SPDX-License-Identifier: MIT
/* Each thread reads a set of its own, and an inherited set gives the total of them all. */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <rawpmu/report.h>

#define THREADS 4

struct worker {
	pthread_t thread;
	unsigned long turns;
	uint64_t instructions;
};

static void *work(void *arg)
{
	struct worker *worker = arg;
	const struct rawpmu_counter *counter;
	struct rawpmu_set *set;
	uint64_t before;

	if (rawpmu_open(&set, "instructions", NULL) || rawpmu_start(set))
		errx(1, "%s", rawpmu_last_error());
	counter = rawpmu_counter(set, 0);

	before = rawpmu_read(counter);
	for (unsigned long turns = worker->turns; turns; turns--)
		__asm__ __volatile__("");
	worker->instructions = rawpmu_read(counter) - before;

	rawpmu_close(set);
	return NULL;
}

int main(void)
{
	const struct rawpmu_options inherited = { .size = sizeof(inherited),
						  .flags = RAWPMU_INHERIT };
	const struct rawpmu_results_options named = { .size = sizeof(named),
						      .name = "All threads" };
	struct worker workers[THREADS];
	struct rawpmu_results *results;
	struct rawpmu_set *all;

	if (rawpmu_open(&all, "instructions,task-clock", &inherited) || rawpmu_start(all))
		errx(1, "%s", rawpmu_last_error());
	for (int i = 0; i < THREADS; i++) {
		workers[i].turns = 1000000UL * (i + 1);
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(workers[i].thread, NULL);
		printf("thread %d: %" PRIu64 " instructions\n", i, workers[i].instructions);
	}
	if (rawpmu_stop(all) || rawpmu_results_take(&results, all, &named) ||
	    rawpmu_results_write_table(results, stdout))
		errx(1, "%s", rawpmu_last_error());
	rawpmu_results_free(results);
	rawpmu_close(all);
	return 0;
}
