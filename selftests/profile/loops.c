// SPDX-License-Identifier: GPL-2.0-only
/*
 * loops MIB MILLISECONDS [ROUNDS]: four loops over four named buffers, three of them of that size.
 * In each round they run for 4, 3, 2 and 1 tenths of that time. Prints each buffer's share of the
 * time, as it was measured.
 */
#include <err.h>
#include <rawpmu/sample.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define STEPS 100000
#define TABLE_WORDS 1024
#define LINE_WORDS (64 / sizeof(long))

typedef unsigned long word;

static volatile word sink;

static __attribute__((noinline)) void draw(word *buffer, word words)
{
	static uint32_t seed = 1;
	uint32_t state = seed;
	word sum = 0;

	for (int i = 0; i < STEPS; i++) {
		state = state * 1664525 + 1013904223;
		sum += buffer[state >> 7 & (words - 1)];
	}
	seed = state;
	sink = sum;
}

static __attribute__((noinline)) void chase(word *buffer, word words)
{
	static word *last;
	word *at = last ?: buffer;

	for (int i = 0; i < STEPS; i++)
		at = (word *)*at;
	last = at;
}

static __attribute__((noinline)) void stream(word *buffer, word words)
{
	word sum = 0;

	for (word i = 0; i < words; i++)
		sum += buffer[i];
	sink = sum;
}

static __attribute__((noinline)) void look_up(word *buffer, word words)
{
	for (word i = 0; i < STEPS; i++)
		buffer[i * 7 % TABLE_WORDS] += i;
}

static struct loop {
	const char *name;
	void (*run)(word *buffer, word words);
	word *buffer;
	double seconds;
} loops[] = {
	{ "random", draw }, { "chased", chase }, { "streamed", stream }, { "table", look_up }
};

static double thread_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void make_buffer(struct loop *loop, word words)
{
	loop->buffer = mmap(NULL, words * sizeof(word), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (loop->buffer == MAP_FAILED)
		err(1, "mmap");
	/* One cycle through all lines, in an order that no prefetcher follows. */
	for (word line = 0, lines = words / LINE_WORDS; loop->run == chase && line < lines; line++)
		loop->buffer[line * LINE_WORDS] =
			(word)&loop->buffer[(line * 1664525 + 1013904223) % lines * LINE_WORDS];
	if (rawpmu_name_buffer(loop->buffer, words * sizeof(word), loop->name))
		errx(1, "%s", rawpmu_last_error());
}

int main(int argc, char **argv)
{
	word words = (strtoul(argv[1], NULL, 10) << 20) / sizeof(word);
	double tenth = atof(argv[2]) / 1e4, total = 0;
	int rounds = argc > 3 ? atoi(argv[3]) : 1;

	for (int i = 0; i < 4; i++)
		make_buffer(&loops[i], loops[i].run == look_up ? TABLE_WORDS : words);
	for (int turn = 0; turn < 4 * rounds; turn++) {
		struct loop *loop = &loops[turn % 4];
		double start = thread_seconds(), seconds;

		do {
			loop->run(loop->buffer, words);
			seconds = thread_seconds() - start;
		} while (seconds < (4 - turn % 4) * tenth);
		loop->seconds += seconds;
		total += seconds;
	}
	for (int i = 0; i < 4; i++)
		printf("%s %.1f\n", loops[i].name, 100 * loops[i].seconds / total);
	return 0;
}
