/* SPDX-License-Identifier: GPL-2.0-only */
/* What a seed decides about a generated program, and how that keeps its own accounts. */
#ifndef SELFTESTS_UPSETS_STORY_H
#define SELFTESTS_UPSETS_STORY_H

#include <csetjmp>
#include <cstdint>

enum upset {
	SIGNALS,
	LONGJMP,
	EXCEPTION,
	FIBERS,
	THREADS,
	FORK,
	DAEMON,
	DLCLOSE,
	REBUILD,
	CRASH,
	NR_UPSETS
};

enum style {
	HOOKS,
	LITERALS,
	TEXTS,
	NR_STYLES
};

/* A unit of work, in either event. Each row may be off by under half of one. */
constexpr long UNIT_FAULTS = 128, UNIT_INSTRUCTIONS = 1000000;

constexpr int NR_NAMES = 4;
constexpr int HANDLER = NR_NAMES; /* the name that only the timer's handler has */

/* SplitMix64's mixer. */
inline uint64_t mix(uint64_t seed, uint64_t salt)
{
	uint64_t bits = seed + (salt + 1) * 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

inline style style_of(uint64_t seed)
{
	return mix(seed, 0) % 2 ? HOOKS : style(LITERALS + mix(seed, 1) % 2);
}

/* A bit for each. One seed in five has none, and two in five have two. */
inline unsigned int upsets_of(uint64_t seed)
{
	unsigned int upsets = 0;

	for (uint64_t i = 0; i < (mix(seed, 2) % 5 + 1) / 2; i++)
		upsets |= 1U << mix(seed, 3 + i) % NR_UPSETS;
	return upsets;
}

struct call;
typedef void function(call *);

/* The functions of one file: those with hooks, and those with markers. */
struct functions {
	const char *names[NR_NAMES + 1];
	function *of[NR_STYLES][NR_NAMES + 1];
};

/* One call, as the program itself knows it. */
struct call {
	const call *parent; /* or null at the top of a thread */
	const functions *file;
	uint64_t seed;
	int name, depth;
	int process; /* a forked child starts an empty tree */
	call *catcher; /* where a jump from here lands, or null */
	bool is_empty; /* it does nothing, and its caller keeps its account */
	jmp_buf landing;
};

/* These are in program.cpp, which has no hooks. */

/* Does a call's own work, and meets any upset that is due. Returns the number of its children. */
int begin_call(call *);
function *prepare_child(call *parent, int index, call *child);
void work(const call *);

#endif
