// SPDX-License-Identifier: MIT
/* The loads that jevents' addr profiles: a shared object's, or a loop of our own. */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "addr.h"
#include "support.h"

#define LOOP_WORDS (1U << 17)
#define LOOP_ROUNDS 256

static volatile uint32_t *table, *sums;

static void init_own_loop(void)
{
	size_t size = LOOP_WORDS * sizeof(*table);

	table = must(calloc(1, size));
	sums = must(calloc(1, size));
	if (rawpmu_name_buffer((const void *)table, size, "table") ||
	    rawpmu_name_buffer((const void *)sums, size, "sums"))
		warnx("%s", rawpmu_last_error());
}

static void run_own_loop(void)
{
	for (int round = 0; round < LOOP_ROUNDS; round++)
		for (uint32_t i = 0; i < LOOP_WORDS; i++)
			sums[i] += ++table[i * 4099 % LOOP_WORDS];
}

static void *open_library(const char *name)
{
	char *path;
	void *library;

	/* Given a bare name, dlopen() would search everywhere but here. */
	if (strchr(name, '/') || access(name, F_OK))
		return dlopen(name, RTLD_NOW);
	path = new_text("./%s", name);
	library = dlopen(path, RTLD_NOW);
	free(path);
	return library;
}

int find_load(struct load *load, const struct request *request)
{
	void *library;

	if (request->own_loop) {
		*load = (struct load){ init_own_loop, run_own_loop };
		return EXIT_SUCCESS;
	}
	library = open_library(request->library);
	if (!library) {
		warnx("%s; give a shared object that has test_load, or a command after --",
		      dlerror());
		return EXIT_FAILURE;
	}
	load->init = (void (*)(void))dlsym(library, "test_init");
	load->run = (void (*)(void))dlsym(library, "test_load");
	if (!load->run) {
		warnx("%s has no test_load; define void test_load(void), in C++ as extern \"C\"",
		      request->library);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
