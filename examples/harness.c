// SPDX-License-Identifier: MIT
/* Measure three functions with the harness. With --json, write a file for `rawpmu compare`. */
#include <err.h>
#include <rawpmu/harness.h>
#include <string.h>

#define WORDS 1000

static int json;

static void nothing(void *arg)
{
}

/* 1 + 2 * 1000 instructions, whatever the compiler. */
static void known_loop(void *arg)
{
	unsigned long turns;

#ifdef __x86_64__
	__asm__ __volatile__("mov $1000, %0; 1: dec %0; jnz 1b" : "=r"(turns) : : "cc");
#else
	__asm__ __volatile__("mov %0, #1000; 1: subs %0, %0, #1; bne 1b" : "=r"(turns) : : "cc");
#endif
}

static void sum(void *arg)
{
	const unsigned int *words = arg;
	unsigned int total = 0;

	for (int i = 0; i < WORDS; i++)
		total += words[i];
	RAWPMU_KEEP(total);
}

static void show(const char *name, void (*function)(void *), void *arg, uint64_t operations)
{
	const struct rawpmu_harness_options options = {
		.size = sizeof(options),
		.name = name,
		.operations = operations,
	};
	struct rawpmu_results *results;

	if (rawpmu_measure(&results, "instructions,cycles", function, arg, &options) ||
	    (json ? rawpmu_results_write_json : rawpmu_results_write_table)(results, stdout))
		errx(1, "%s", rawpmu_last_error());
	rawpmu_results_free(results);
}

int main(int argc, char **argv)
{
	static unsigned int words[WORDS];

	json = argc > 1 && !strcmp(argv[1], "--json");
	show("An empty function", nothing, NULL, 1);
	show("A loop of 2001 instructions", known_loop, NULL, 1);
	show("Summing words", sum, words, WORDS);
	return 0;
}
