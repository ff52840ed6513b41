/* SPDX-License-Identifier: MIT */
/* What leads the markers of <rawpmu/region.h> to the library. Programs include that header. */
#ifndef RAWPMU_MARKERS_H
#define RAWPMU_MARKERS_H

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

#endif
