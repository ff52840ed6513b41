// SPDX-License-Identifier: GPL-2.0-only
/* marked regions|calls: prints the nanoseconds that one region, or one call's hooks, add to a loop. */
#include <rawpmu/region.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifdef WITH_PAPI
#include <papi.h>
#endif

#define TURNS 1000
#define BATCHES 10
#define PLAIN static __attribute__((noinline, no_instrument_function))

static __attribute__((noinline)) void instrumented(void)
{
	__asm__ __volatile__("");
}

PLAIN void not_instrumented(void)
{
	__asm__ __volatile__("");
}

PLAIN void empty_loop(void)
{
	for (int i = 0; i < TURNS; i++)
		__asm__ __volatile__("" ::: "memory");
}

PLAIN void regions(void)
{
	for (int i = 0; i < TURNS; i++) {
#ifdef WITH_PAPI
		PAPI_hl_region_begin("empty");
		PAPI_hl_region_end("empty");
#else
		RAWPMU_BEGIN("empty");
		__asm__ __volatile__("" ::: "memory");
		RAWPMU_END("empty");
#endif
	}
}

PLAIN void regions_by_text(void)
{
	static char name[] = "empty";

	for (int i = 0; i < TURNS; i++) {
		RAWPMU_BEGIN(name);
		RAWPMU_END(name);
	}
}

PLAIN void plain_calls(void)
{
	for (int i = 0; i < TURNS; i++)
		not_instrumented();
}

PLAIN void calls(void)
{
	for (int i = 0; i < TURNS; i++)
		instrumented();
}

PLAIN long least_time(void (*loop)(void))
{
	long least = 0;

	for (int batch = 0; batch < BATCHES; batch++) {
		struct timespec start, end;
		long time;

		clock_gettime(CLOCK_MONOTONIC, &start);
		loop();
		clock_gettime(CLOCK_MONOTONIC, &end);
		time = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
		if (!batch || time < least)
			least = time;
	}
	return least;
}

__attribute__((no_instrument_function)) int main(int argc, char **argv)
{
	long added;

	if (!strcmp(argv[1], "calls"))
		added = least_time(calls) - least_time(plain_calls);
	else if (!strcmp(argv[1], "text"))
		added = least_time(regions_by_text) - least_time(empty_loop);
	else
		added = least_time(regions) - least_time(empty_loop);
	printf("%ld\n", (added + TURNS / 2) / TURNS);
	return 0;
}
