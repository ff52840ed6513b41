/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * /dev/rawpmu_addr: known patterns of memory accesses, made in kernel mode, to test profilers on.
 *
 * Opening the device needs CAP_PERFMON or CAP_SYS_ADMIN. Each open file has one walk: a buffer
 * divided into cells, a pattern, and a position that carries on from run to run. Each step is
 * exactly one 32-bit load or store, of the start of a cell.
 *
 * A request starts with its size. A longer one than the module knows must end in zeroes. The
 * layouts are the same for 32-bit and 64-bit programs.
 *
 * EINVAL	a field is out of range, or a run came before any setup
 * E2BIG	a size or count is past its limit, or the request is newer than the module
 * ENOMEM	the module's buffer would take over half of the available memory
 * EFAULT	the request, the caller's buffer or the trace is not accessible
 * EINTR	a signal came
 */
#ifndef _UAPI_RAWPMU_ADDR_H
#define _UAPI_RAWPMU_ADDR_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define RAWPMU_ADDR_DEVICE "rawpmu_addr"
#define RAWPMU_ADDR_MAX_LENGTH (1U << 30)
#define RAWPMU_ADDR_MAX_COUNT (1U << 30)

/**
 * enum rawpmu_addr_pattern - the order in which cells are visited
 * @RAWPMU_ADDR_STRIDE: upwards from the first, over and over
 * @RAWPMU_ADDR_RANDOM: independent draws, the same for the same seed
 * @RAWPMU_ADDR_HOT: the middle cell at the first and every second step, the others in between
 * @RAWPMU_ADDR_CHASE: each load yields the link to the next cell. A link is stored as the
 *	distance from a scrambled default, so that zeroed memory, and a page that was just
 *	dropped, is already one cycle through all cells
 */
enum rawpmu_addr_pattern {
	RAWPMU_ADDR_STRIDE,
	RAWPMU_ADDR_RANDOM,
	RAWPMU_ADDR_HOT,
	RAWPMU_ADDR_CHASE,
};

/* Store zeroes instead of loading. Not for RAWPMU_ADDR_CHASE. */
#define RAWPMU_ADDR_STORE 0x1
/* Leave interrupts on around each access to the module's buffer, so that a timer can sample it. */
#define RAWPMU_ADDR_IRQS_ON 0x2

/**
 * struct rawpmu_addr_setup - begin a new walk; a refused request leaves the old one
 * @size: sizeof this struct
 * @pattern: an enum rawpmu_addr_pattern
 * @flags: RAWPMU_ADDR_STORE and RAWPMU_ADDR_IRQS_ON
 * @stride: bytes in a cell, a multiple of 4
 * @length: bytes in the buffer: two cells or more, and at most RAWPMU_ADDR_MAX_LENGTH
 * @seed: for RAWPMU_ADDR_RANDOM and RAWPMU_ADDR_CHASE
 * @buffer: the caller's, at a multiple of 4; or 0, and it receives the address of the module's
 * @hot: receives the address of the middle cell
 */
struct rawpmu_addr_setup {
	__u32 size;
	__u32 pattern;
	__u32 flags;
	__u32 stride;
	__u32 length;
	__u32 seed;
	__aligned_u64 buffer;
	__aligned_u64 hot;
};

/**
 * struct rawpmu_addr_run - take some steps
 * @size: sizeof this struct
 * @count: how many, at most RAWPMU_ADDR_MAX_COUNT
 * @done: receives how many were taken, also with EINTR and EFAULT
 * @reserved: 0
 * @trace: 0, or an array of @count __u32 that receives each step's offset in the buffer
 */
struct rawpmu_addr_run {
	__u32 size;
	__u32 count;
	__u32 done;
	__u32 reserved;
	__aligned_u64 trace;
};

#define RAWPMU_ADDR_SETUP _IO(0xb9, 0x40)
#define RAWPMU_ADDR_RUN _IO(0xb9, 0x41)

#endif
