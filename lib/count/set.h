/* SPDX-License-Identifier: MIT */
/* A set is split into parts, each counted by one back end. */
#ifndef RP_COUNT_SET_H
#define RP_COUNT_SET_H

#include "count/plan.h"

#define RP_BOTH_MODES (RAWPMU_USER | RAWPMU_KERNEL)
#define RP_NO_GROUP (-1)

#define RP_PARTIAL 0x1 /* it missed a core type or a task */
#define RP_DISTURBED 0x2
#define RP_REJECTED 0x4 /* a core refused its encoding */
#define RP_EVICTED 0x8 /* it lost its counter, and its count with it */

struct rp_reading {
	uint64_t value, enabled, running;
	uint32_t flags;
};

/* One event of a set. */
struct rp_member {
	struct rawpmu_set *set;
	const struct rp_wish *wish; /* only while the set is being opened */
	char *name;
	const char *unit;
	char *reason; /* why it is not counted, or NULL */
	int error; /* that goes with @reason */

	/* Its back end fills these in. */
	struct rp_part *part; /* or NULL if it is not counted */
	size_t index; /* in its part */
	uint32_t mode;
	int group;
	bool doubtful; /* the core denies having it, so a zero means nothing */
	struct rawpmu_counter *handle;
	uintptr_t bare_reader; /* for rp_read_bare(), if its part has a row */
	const volatile uint32_t *sequence; /* in the kernel's page, if it is read from a register */
};

enum rp_op {
	RP_START,
	RP_STOP,
	RP_RESET,
};

struct rp_backend {
	const char *name;
	/* Counts the part's members, less those that it drops. On failure, close() follows. */
	int (*open)(struct rp_part *part);
	int (*control)(struct rp_part *part, enum rp_op op);
	/* Adds to zeroed @readings, from member @first on. Async-signal-safe; records no error. */
	int (*read)(const struct rp_part *part, size_t target, size_t first, size_t count,
		    struct rp_reading *readings);
	/* In a forked child, which shares the descriptors, it must only free memory and close them. */
	void (*close)(struct rp_part *part, bool forked);
};

struct rp_part {
	const struct rp_backend *backend; /* or NULL if the part is not open */
	struct rawpmu_set *set;
	void *state; /* the back end's */
	bool tolerant;
	size_t nr_members;
	struct rp_member **members;
	struct rp_area *areas;
	/* The module's page, if each member has its own register all the time, and so no index. */
	const struct rpmu_page_entry *row;

	/* A back end sets these where it cannot zero all of a reading, or cannot stop. */
	bool keeps_history, runs_freely;
	/* Then, by target and member: what reads as zero, and what it read when it stopped. */
	struct rp_reading *zero, *held;
};

/* In the order of starting, so that the hardware counts as little of the library as it can. */
enum {
	RP_PART_USAGE,
	RP_PART_OFF_CORE,
	RP_PART_ON_CORE,
	RP_PARTS
};

typedef int rp_reader_fn(const struct rawpmu_set *set, uint64_t *values);

struct rawpmu_set {
	rp_reader_fn *read_all;

	struct rawpmu_options options;
	bool own; /* it counts the thread that opened it, and nothing else */
	bool on_cpus;
	bool started;
	size_t nr_targets;
	struct rp_target *targets;

	struct rawpmu_counter *plain; /* for members that have no register; a fork wipes them */
	uintptr_t thread; /* that may read the registers, or 0 once it has exited */
	struct rawpmu_set *next, **link; /* among the sets that have registers */

	struct rp_part parts[RP_PARTS];
	size_t size;
	struct rp_member members[];
};

static inline bool rp_set_is_forked(const struct rawpmu_set *set)
{
	return !set->plain[0].reserved;
}

static inline bool rp_set_has(const struct rawpmu_set *set, uint32_t flag)
{
	return set->options.flags & flag;
}

extern const struct rp_backend rp_direct_backend, rp_perf_backend, rp_usage_backend;

/* Whether perf could give register reads here, as far as can be told without opening an event. */
bool rp_perf_offers_registers(void);

/* Whether the usage back end can count an event in place of perf. */
bool rp_usage_offers(const struct rawpmu_set *set, const struct rp_wish *wish);

#endif
