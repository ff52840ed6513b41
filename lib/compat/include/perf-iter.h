/* SPDX-License-Identifier: MIT */
/* jevents' walk over perf's ring buffer. Functions that give an int give 0, or -1 with errno. */
#ifndef PERF_ITER_H
#define PERF_ITER_H 1

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_fd {
	int pfd;
	struct perf_event_mmap_page *mpage;
	int buf_size_shift;
};

struct perf_aux_map {
	void *aux_map;
};

struct perf_iter {
	uint64_t ring_buffer_mask;
	uint64_t head, cur; /* offsets in @data */
	uint64_t raw_head, bufsize;
	int64_t avail; /* bytes left in the snapshot */
	char *data;
	struct perf_event_mmap_page *mpage;
};

/* Opens an event with a ring of 2^@shift pages, on this thread or on any target. */
int perf_fd_open(struct perf_fd *pfd, struct perf_event_attr *attr, int shift);
int perf_fd_open_other(struct perf_fd *pfd, struct perf_event_attr *attr, int shift, int pid,
		       int cpu);
void perf_fd_close(struct perf_fd *pfd);
int perf_enable(struct perf_fd *pfd);
int perf_disable(struct perf_fd *pfd);

/* Bytes in such a ring and its control page. */
unsigned int perf_mmap_size(int shift);

/* Takes a snapshot of what is unread. */
void perf_iter_init(struct perf_iter *iter, struct perf_fd *pfd);

/*
 * The next record: in place, or in @scratch if it wraps. NULL with errno ENOSPC, without moving
 * on, if @scratch is too small for that. NULL with EBADMSG ends a snapshot that is corrupt.
 */
struct perf_event_header *perf_buffer_read(struct perf_iter *iter, void *scratch, int size);

/* Gives the whole snapshot back to the kernel. */
void perf_iter_continue(struct perf_iter *iter);

/* Maps an AUX area of 2^@shift pages. With @snapshot the hardware overwrites old data. */
int perf_aux_map(struct perf_fd *pfd, struct perf_aux_map *aux, int shift, bool snapshot);
void perf_aux_unmap(struct perf_fd *pfd, struct perf_aux_map *aux);

static inline int perf_iter_finished(struct perf_iter *iter)
{
	return iter->avail <= 0;
}

static inline uint64_t *perf_hdr_payload(struct perf_event_header *header)
{
	return (uint64_t *)(void *)(header + 1);
}

#ifdef __cplusplus
}
#endif

#endif
