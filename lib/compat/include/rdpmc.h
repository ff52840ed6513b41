/* SPDX-License-Identifier: MIT */
/* jevents' direct reads of one counter. A context belongs to the thread that opened it. */
#ifndef RDPMC_H
#define RDPMC_H 1

#include <linux/perf_event.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rawpmu_counter;
struct rawpmu_set;

struct rdpmc_ctx {
	/* perf's event, or -1 where a set counts instead; and a page in perf's layout. */
	int fd;
	struct perf_event_mmap_page *buf;
	/* The rest is not for programs. */
	int reads_group;
	struct rawpmu_set *set;
	const struct rawpmu_counter *counter;
};

/*
 * Starts counting in user mode. An @event up to 10 is one of perf's generic ones, and a larger one
 * is a raw code. Gives 0, or -1 with errno set and the cause on stderr.
 */
int rdpmc_open(unsigned int event, struct rdpmc_ctx *ctx);

/* The same for any event. @leader may be NULL. */
int rdpmc_open_attr(struct perf_event_attr *attr, struct rdpmc_ctx *ctx, struct rdpmc_ctx *leader);

/* The count in 64 bits: from the register where that is allowed, else by system call. */
unsigned long long rdpmc_read(struct rdpmc_ctx *ctx);

void rdpmc_close(struct rdpmc_ctx *ctx);

#ifdef __cplusplus
}
#endif

#endif
