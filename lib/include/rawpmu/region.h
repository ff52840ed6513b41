/* SPDX-License-Identifier: MIT */
/*
 * Name the stages of a program, and let `rawpmu regions` count them.
 *
 *	RAWPMU_BEGIN("filter");
 *	...
 *	RAWPMU_END("filter");
 *
 * Run alone, the program counts nothing and prints nothing. Regions nest and may be recursive. Each
 * ends on the thread where it began. A name that is not a string literal is compared as text, which
 * takes longer. Markers keep errno, and a signal handler may use them unless they are the process's
 * first. A child of vfork() must not.
 */
#ifndef RAWPMU_REGION_H
#define RAWPMU_REGION_H

#include <rawpmu/api.h>

/* Where an executable's or shared library's markers lead. The library fills it in at the first. */
struct rawpmu_markers {
	void (*begin_literal)(const char *name);
	void (*end_literal)(const char *name);
	void (*begin)(const char *name);
	void (*end)(const char *name);
	/* Forgets the thread's calls of a region so far, and of those inside it. */
	void (*reset)(const char *name);
	/*
	 * Returns the number of those calls, with up to @size of their totals, and sets @size. Their
	 * elapsed time is 0 unless all began after the process first called this.
	 */
	uint64_t (*get)(const char *name, double *totals, size_t *size, double *seconds);
	uintptr_t nobody_counts;
};

/**
 * rawpmu_markers_attach() - lead markers to what records them
 * @markers: is filled in, unless this call has interrupted a marker or its thread is exiting
 * @probe: runs a few empty regions, so that their cost can be measured as the caller compiles them
 *
 * RAWPMU_BEGIN() and RAWPMU_END() call this by themselves. If `rawpmu regions` is not running this
 * process, it only sets @markers->nobody_counts.
 */
RAWPMU_API void rawpmu_markers_attach(struct rawpmu_markers *markers, void (*probe)(int as_text));

/* Each executable or shared library has one copy, which it reaches directly. */
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((__visibility__("hidden"))) struct rawpmu_markers rawpmu_markers_;
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((__weak__, __visibility__("hidden"))) struct rawpmu_markers rawpmu_markers_;
#ifdef __cplusplus
}
#endif

#define RAWPMU_PRIVATE_ static __attribute__((__noinline__, __unused__, __no_instrument_function__))

typedef void (*rawpmu_marker_fn_)(const char *name);

RAWPMU_PRIVATE_ void rawpmu_probe_(int as_text);

/* Whether the table can now be used. */
RAWPMU_PRIVATE_ __attribute__((__cold__)) int rawpmu_attach_(void)
{
	if (__atomic_load_n(&rawpmu_markers_.nobody_counts, __ATOMIC_RELAXED))
		return 0;
	if (!__atomic_load_n(&rawpmu_markers_.get, __ATOMIC_ACQUIRE))
		rawpmu_markers_attach(&rawpmu_markers_, rawpmu_probe_);
	return !!__atomic_load_n(&rawpmu_markers_.get, __ATOMIC_ACQUIRE);
}

RAWPMU_INLINE void rawpmu_mark_(const struct rawpmu_markers *markers,
				const rawpmu_marker_fn_ *marker, const char *name)
{
	rawpmu_marker_fn_ function;

	/* An atomic load would take an instruction more. */
	if (markers->nobody_counts)
		return;
	function = *(const volatile rawpmu_marker_fn_ *)marker;
	if (__builtin_expect(!function, 0)) {
		if (!rawpmu_attach_())
			return;
		function = *(const volatile rawpmu_marker_fn_ *)marker;
	}
	function(name);
}

RAWPMU_INLINE void rawpmu_begin_(const struct rawpmu_markers *markers, const char *name,
				 int is_literal)
{
	rawpmu_mark_(markers, is_literal ? &markers->begin_literal : &markers->begin, name);
}

RAWPMU_INLINE void rawpmu_end_(const struct rawpmu_markers *markers, const char *name,
			       int is_literal)
{
	rawpmu_mark_(markers, is_literal ? &markers->end_literal : &markers->end, name);
}

#define RAWPMU_BEGIN(name) rawpmu_begin_(&rawpmu_markers_, name, __builtin_constant_p(name))
#define RAWPMU_END(name) rawpmu_end_(&rawpmu_markers_, name, __builtin_constant_p(name))

RAWPMU_INLINE void rawpmu_probe_as_(int is_literal)
{
	const char *lone = "1", *outer = "2", *inner = "3";
	const struct rawpmu_markers *markers = &rawpmu_markers_;

	/* As in a loop, where the compiler works these addresses out beforehand. */
	__asm__ __volatile__("" : "+r"(markers), "+r"(lone), "+r"(outer), "+r"(inner));
	rawpmu_begin_(markers, lone, is_literal);
	rawpmu_end_(markers, lone, is_literal);
	rawpmu_begin_(markers, outer, is_literal);
	rawpmu_begin_(markers, inner, is_literal);
	rawpmu_end_(markers, inner, is_literal);
	rawpmu_end_(markers, outer, is_literal);
	/* Rules out a tail call, which would put the return inside. */
	__asm__ __volatile__("");
}

RAWPMU_PRIVATE_ void rawpmu_probe_(int as_text)
{
	if (as_text)
		rawpmu_probe_as_(0);
	else
		rawpmu_probe_as_(1);
}

#ifdef __cplusplus
namespace rawpmu
{

/* A region from its construction to the end of its scope, also when an exception ends that. */
class region
{
public:
	/* @name must outlive it. RAWPMU_REGION() is quicker for a literal. */
	[[gnu::always_inline,
	  gnu::no_instrument_function]] explicit region(const char *name,
							bool is_literal = false) noexcept
		: name_(name), is_literal_(is_literal)
	{
		rawpmu_begin_(&rawpmu_markers_, name_, is_literal_);
	}

	region(const region &) = delete;
	region &operator=(const region &) = delete;

	[[gnu::always_inline, gnu::no_instrument_function]] ~region()
	{
		rawpmu_end_(&rawpmu_markers_, name_, is_literal_);
	}

private:
	const char *name_;
	bool is_literal_;
};

} // namespace rawpmu

#define RAWPMU_JOIN_(a, b) a##b
#define RAWPMU_GUARD_(line) RAWPMU_JOIN_(rawpmu_region_, line)
#define RAWPMU_REGION(name) \
	const ::rawpmu::region RAWPMU_GUARD_(__LINE__)(name, __builtin_constant_p(name))
#endif

#endif
