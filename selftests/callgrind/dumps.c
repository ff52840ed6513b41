// SPDX-License-Identifier: GPL-2.0-only
/* Takes the place of rawpmu's hooks under callgrind, which it has write out its counts at each marker. */
#include <rawpmu/markers.h>
#include <sys/auxv.h>
#include <valgrind/callgrind.h>

/* It calls nothing, so that all its own instructions are known by their file. */
static void dump(char sign, const char *name)
{
	char text[64] = { sign };

	for (size_t i = 0; name[i] && i < sizeof(text) - 2; i++)
		((volatile char *)text)[i + 1] = name[i];
	CALLGRIND_DUMP_STATS_AT(text);
}

static uintptr_t program;

static void __attribute__((constructor)) find_program(void)
{
	program = getauxval(AT_PHDR) & ~0xfffUL;
}

static void dump_at_function(char sign, const void *function)
{
	char name[12] = "0x";

	for (int i = 0; i < 8; i++)
		name[9 - i] = "0123456789abcdef"[((uintptr_t)function - program) >> 4 * i & 15];
	dump(sign, name);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler's names */
void __cyg_profile_func_enter(void *function, void *call_site)
{
	dump_at_function('+', function);
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
	dump_at_function('-', function);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void begin(const char *name)
{
	dump('+', name);
}

static void end(const char *name)
{
	dump('-', name);
}

static uint64_t get(const char *name, double *totals, size_t *size, double *seconds)
{
	return 0;
}

void rawpmu_hooks_attach(struct rawpmu_markers *markers, void (*probe)(int as_text))
{
	*markers = (struct rawpmu_markers){ begin, end, begin, end, .get = get };
}
