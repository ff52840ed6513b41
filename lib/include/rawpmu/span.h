/* SPDX-License-Identifier: MIT */
/*
 * Spans count a stretch of code with next to nothing of their own inside it: all their checks come
 * before the first register read, or after the second. Include <rawpmu.h>.
 *
 * Spans may nest and overlap. Both ends of one run on the same thread, with no fork() or
 * rawpmu_close() between them. Keep a span in a local variable, so that it can stay in registers.
 */
#ifndef RAWPMU_SPAN_H
#define RAWPMU_SPAN_H

#include <rawpmu/read.h>

/* What the library noted before the first register read. Only the library looks inside. */
struct rawpmu_span_start {
	const struct rawpmu_counter *counter;
	uintptr_t reader; /* for rawpmu_span_register_() */
	uint64_t count;
	uint32_t sequence;
	uint32_t resets;
};

struct rawpmu_span {
	struct rawpmu_span_start start;
	uintptr_t low, high; /* of the register, at the beginning */
};

/**
 * rawpmu_span_prepare() - make the checks that come before a span
 * @counter: from rawpmu_counter()
 *
 * rawpmu_span_begin() calls this. It is async-signal-safe and keeps errno.
 *
 * Return: what rawpmu_span_finish() needs.
 */
RAWPMU_API struct rawpmu_span_start rawpmu_span_prepare(const struct rawpmu_counter *counter);

/**
 * rawpmu_span_finish() - make the checks that come after a span
 * @start: from rawpmu_span_prepare()
 * @difference: the second register value less the first
 *
 * rawpmu_span_end() calls this. It is async-signal-safe and keeps errno.
 *
 * Return: as rawpmu_span_end().
 */
RAWPMU_API uint64_t rawpmu_span_finish(const struct rawpmu_span_start *start, uint64_t difference);

/*
 * rawpmu_span_register_() reads the register that @reader names. Where that could trap, @reader
 * makes it do nothing, and the library ignores the value.
 */
#if defined(__x86_64__)

/* rdpmc ignores the upper half of rcx, so only "no register" is 0. */
RAWPMU_INLINE void rawpmu_span_register_(uintptr_t reader, uintptr_t *low, uintptr_t *high)
{
	__asm__ __volatile__("jrcxz 1f\n\trdpmc\n1:"
			     : "=a"(*low), "=d"(*high)
			     : "c"(reader)
			     : "memory");
}

#elif defined(__aarch64__)

RAWPMU_INLINE void rawpmu_span_register_(uintptr_t reader, uintptr_t *low, uintptr_t *high)
{
	register uintptr_t value __asm__("x17");

	__asm__ __volatile__("blr %1" : "=r"(value) : "r"(reader) : "x30", "memory");
	*low = value;
	*high = 0;
}

#else

RAWPMU_INLINE void rawpmu_span_register_(uintptr_t reader, uintptr_t *low, uintptr_t *high)
{
	register uintptr_t value __asm__("r12");

	__asm__ __volatile__("blx %1" : "=r"(value) : "r"(reader) : "lr", "memory");
	*low = value;
	*high = 0;
}

#endif

RAWPMU_INLINE uint64_t rawpmu_span_close_(struct rawpmu_span *span, uintptr_t low, uintptr_t high)
{
	uintptr_t first_low = span->low, first_high = span->high;
	struct rawpmu_span_start start;

	/* Keeps the arithmetic on the first value out of the span. */
	__asm__ __volatile__("" : "+r"(first_low), "+r"(first_high));
	start = span->start;
	return rawpmu_span_finish(&start, ((uint64_t)(high - first_high) << 32) + low - first_low);
}

/**
 * rawpmu_span_begin() - begin to count a stretch of code
 * @span: receives the beginning
 * @counter: from rawpmu_counter()
 *
 * Any thread may do this, also in a signal handler. Where it cannot read the register without
 * looking first, both ends are a rawpmu_read(), and more of their own work is counted.
 */
RAWPMU_INLINE void rawpmu_span_begin(struct rawpmu_span *span, const struct rawpmu_counter *counter)
{
	span->start = rawpmu_span_prepare(counter);
	rawpmu_span_register_(span->start.reader, &span->low, &span->high);
}

/**
 * rawpmu_span_end() - count what has happened since a span began
 * @span: from rawpmu_span_begin(); it may be ended again later
 *
 * The count is right across context switches, migrations and a stop. A span that one of those hits
 * includes a few dozen instructions of its own checks. rawpmu_get_count() gives the quality.
 *
 * Return: the 64-bit count; 0 if the set was reset meanwhile, and in a forked child.
 */
RAWPMU_INLINE uint64_t rawpmu_span_end(struct rawpmu_span *span)
{
	uintptr_t low, high;

	rawpmu_span_register_(span->start.reader, &low, &high);
	return rawpmu_span_close_(span, low, high);
}

/**
 * rawpmu_span_begin_ordered() - rawpmu_span_begin(), with its register read between two fences
 * @span: receives the beginning
 * @counter: from rawpmu_counter()
 */
RAWPMU_INLINE void rawpmu_span_begin_ordered(struct rawpmu_span *span,
					     const struct rawpmu_counter *counter)
{
	span->start = rawpmu_span_prepare(counter);
	rawpmu_fence_for_(counter);
	rawpmu_span_register_(span->start.reader, &span->low, &span->high);
	rawpmu_fence_for_(counter);
}

/**
 * rawpmu_span_end_ordered() - rawpmu_span_end(), with its register read between two fences
 * @span: from rawpmu_span_begin_ordered()
 *
 * Return: as rawpmu_span_end().
 */
RAWPMU_INLINE uint64_t rawpmu_span_end_ordered(struct rawpmu_span *span)
{
	uintptr_t low, high;

	rawpmu_fence_for_(span->start.counter);
	rawpmu_span_register_(span->start.reader, &low, &high);
	rawpmu_fence_for_(span->start.counter);
	return rawpmu_span_close_(span, low, high);
}

#endif
