// SPDX-License-Identifier: GPL-2.0-only
/* Runs a copy of a loop from anonymous memory, as a just-in-time compiler would. */
#include <err.h>
#include <string.h>
#include <sys/mman.h>

typedef void loop_fn(volatile long *counter);

extern char __start_copied[], __stop_copied[];

static __attribute__((used, section("copied"))) void count_down(volatile long *counter)
{
	while (*counter)
		--*counter;
}

int main(void)
{
	size_t size = __stop_copied - __start_copied;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long counter = 200000000;

	if (copy == MAP_FAILED)
		err(1, "mmap");
	memcpy(copy, __start_copied, size);
	__builtin___clear_cache(copy, copy + size);
	((loop_fn *)(copy + ((size_t)count_down - (size_t)__start_copied)))(&counter);
	return 0;
}
