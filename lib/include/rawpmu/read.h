/* SPDX-License-Identifier: MIT */
/*
 * The inline read. It is compiled into programs, so what it expects of a handle, a page and a stub
 * may never change. Only the functions with a kernel-doc comment are for programs to call. Include
 * <rawpmu.h>.
 *
 * The thread pointer is read afresh each time, since a fiber may have moved to another thread.
 */
#ifndef RAWPMU_READ_H
#define RAWPMU_READ_H

#include <rawpmu/api.h>

struct rawpmu_counter {
	/* The one thread whose register read cannot trap, by its thread pointer; else 0. */
	uintptr_t owner;
	uintptr_t reserved;
	/* Arm: a stub that samples this counter's register, and the argument that it takes. */
	uintptr_t argument;
	uintptr_t stub;
};

/* The count is @reg + @sum, provided that the sequence word was the same before and after. */
struct rawpmu_sample_ {
	uint64_t reg, sum;
#ifdef __aarch64__
	uint64_t before, after;
#else
	uint32_t before, after;
#endif
};

/**
 * rawpmu_read_slow() - read a counter without the inline path
 * @counter: from rawpmu_counter()
 *
 * rawpmu_read() calls this by itself when it has to. It is async-signal-safe and keeps errno.
 *
 * Return: as rawpmu_read().
 */
RAWPMU_API uint64_t rawpmu_read_slow(const struct rawpmu_counter *counter)
	__attribute__((__cold__));

#if defined(__x86_64__)

/* The kernel's page, the module's or perf's, lies this far above the handle. */
#define RAWPMU_PAGE_DISTANCE_ 4096

struct rawpmu_page_ {
	uint32_t unused[2];
	uint32_t lock;
	uint32_t index; /* the number for rdpmc plus one, or 0 when not on a register */
	uint64_t offset;
};

RAWPMU_INLINE uintptr_t rawpmu_thread_(void)
{
	uintptr_t thread;

	__asm__ __volatile__("mov %%fs:0, %0" : "=r"(thread));
	return thread;
}

RAWPMU_INLINE int rawpmu_sample_(const struct rawpmu_counter *counter,
				 struct rawpmu_sample_ *sample)
{
	const struct rawpmu_page_ *page =
		(const struct rawpmu_page_ *)((const char *)counter + RAWPMU_PAGE_DISTANCE_);
	uint64_t low, high;
	int32_t index;

	/* The kernel writes the page only while this thread is interrupted: no fence is needed. */
	sample->before = page->lock;
	__asm__ __volatile__("" ::: "memory");
	index = (int32_t)(page->index - 1);
	if (__builtin_expect(index < 0, 0))
		return 0;
	__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
	/* perf counts up to zero from a negative 48-bit value. */
	sample->reg = low;
	sample->sum = ((uint64_t)(int16_t)high << 32) + page->offset;
	__asm__ __volatile__("" : "+r"(sample->sum) : : "memory");
	sample->after = page->lock;
	return 1;
}

RAWPMU_INLINE void rawpmu_fence_(void)
{
	__asm__ __volatile__("lfence" ::: "memory");
}

#elif defined(__aarch64__)

RAWPMU_INLINE uintptr_t rawpmu_thread_(void)
{
	uintptr_t thread;

	__asm__ __volatile__("mrs %0, tpidr_el0" : "=r"(thread));
	return thread;
}

/* A stub uses only the registers named here, so the caller spills nothing around it. */
RAWPMU_INLINE int rawpmu_sample_(const struct rawpmu_counter *counter,
				 struct rawpmu_sample_ *sample)
{
	register uint64_t before __asm__("x14"), after __asm__("x15");
	register uint64_t sum __asm__("x16"), reg __asm__("x17");

	__asm__ __volatile__("ldp x16, x17, [%4, #16]\n\tblr x17"
			     : "=r"(before), "=r"(after), "=r"(sum), "=r"(reg)
			     : "r"(counter)
			     : "x30", "cc", "memory");
	sample->before = before;
	sample->after = after;
	sample->sum = sum;
	sample->reg = reg;
	return 1;
}

RAWPMU_INLINE void rawpmu_fence_(void)
{
	__asm__ __volatile__("isb" ::: "memory");
}

#elif defined(__arm__)

RAWPMU_INLINE uintptr_t rawpmu_thread_(void)
{
	uintptr_t thread;

	__asm__ __volatile__("mrc p15, 0, %0, c13, c0, 3" : "=r"(thread));
	return thread;
}

/* A stub uses only the registers named here, so the caller spills little around it. */
RAWPMU_INLINE int rawpmu_sample_(const struct rawpmu_counter *counter,
				 struct rawpmu_sample_ *sample)
{
	register uint32_t after __asm__("r0"), low __asm__("r2"), high __asm__("r3");
	register uint32_t before __asm__("r4"), reg __asm__("r12");

	__asm__ __volatile__("ldrd r0, r1, [%5, #8]\n\tblx r1"
			     : "=r"(after), "=r"(low), "=r"(high), "=r"(before), "=r"(reg)
			     : "r"(counter)
			     : "r1", "lr", "cc", "memory");
	sample->before = before;
	sample->after = after;
	sample->sum = (uint64_t)high << 32 | low;
	sample->reg = reg;
	return 1;
}

RAWPMU_INLINE void rawpmu_fence_(void)
{
#if __ARM_ARCH >= 7
	__asm__ __volatile__("isb" ::: "memory");
#else
	/* Raspberry Pi OS compiles for ARMv6, whose assembler does not know isb. */
	__asm__ __volatile__(".inst 0xf57ff06f" ::: "memory");
#endif
}

#else
#error "rawpmu supports x86-64, ARMv7 and ARMv8"
#endif

RAWPMU_INLINE int rawpmu_owned_(const struct rawpmu_counter *counter)
{
	/* Load the owner afresh: a fork or a stop may have cleared it. */
	__asm__ __volatile__("" ::: "memory");
	return counter->owner == rawpmu_thread_();
}

/* What every counter reads in a forked child. */
#define RAWPMU_FORKED UINT64_MAX

/**
 * rawpmu_read() - read a counter
 * @counter: from rawpmu_counter()
 *
 * The thread that opened the set reads the register, with no system call. Any other thread gets
 * the same count by system call. Signal handlers may call this. The CPU may run the read out of
 * order with its neighbours; rawpmu_read_ordered() does not let it. A child of vfork() must not call
 * it, because it cannot be told from its parent.
 *
 * The library also exports a function of this name, for other languages to call.
 *
 * Return: the raw 64-bit count, which falls only at a reset; RAWPMU_FORKED in a forked child.
 */
RAWPMU_INLINE uint64_t rawpmu_read(const struct rawpmu_counter *counter)
{
	struct rawpmu_sample_ sample;

	if (__builtin_expect(rawpmu_owned_(counter), 1) &&
	    __builtin_expect(rawpmu_sample_(counter, &sample), 1) &&
	    __builtin_expect(sample.before == sample.after, 1))
		return sample.reg + sample.sum;
	return rawpmu_read_slow(counter);
}

/* ARM11 has no isb. Nor does it ever read a register, and a system call needs no fence. */
RAWPMU_INLINE void rawpmu_fence_for_(const struct rawpmu_counter *counter)
{
#if defined(__arm__) && __ARM_ARCH < 7
	if (!counter->owner)
		return;
#endif
	(void)counter;
	rawpmu_fence_();
}

/**
 * rawpmu_read_ordered() - read a counter between two fences
 * @counter: from rawpmu_counter()
 *
 * The fence is lfence on x86 and isb on Arm.
 *
 * Return: as rawpmu_read().
 */
RAWPMU_INLINE uint64_t rawpmu_read_ordered(const struct rawpmu_counter *counter)
{
	uint64_t count;

	rawpmu_fence_for_(counter);
	count = rawpmu_read(counter);
	rawpmu_fence_for_(counter);
	return count;
}

#endif
