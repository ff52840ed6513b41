/* SPDX-License-Identifier: MIT */
/*
 * The functions of LIKWID's marker interface, over <rawpmu/region.h>. The rest of LIKWID is not
 * here. `rawpmu regions` takes the place of `likwid-perfctr -m`.
 */
#ifndef RAWPMU_LIKWID_H
#define RAWPMU_LIKWID_H

#include <rawpmu/region.h>

/* Asking for a region's elapsed time makes markers keep it from then on. */
RAWPMU_INLINE void likwid_markerInit(void)
{
	size_t size = 0;
	double seconds;

	if (rawpmu_attach_())
		rawpmu_table_.get("", NULL, &size, &seconds);
}

/* A thread is set up at its first region, and the command prints the results. */

RAWPMU_INLINE void likwid_markerThreadInit(void)
{
}

RAWPMU_INLINE int likwid_markerRegisterRegion(const char *regionTag)
{
	(void)regionTag;
	return 0;
}

RAWPMU_INLINE int likwid_markerWriteFile(const char *markerfile)
{
	(void)markerfile;
	return 0;
}

RAWPMU_INLINE void likwid_markerClose(void)
{
}

/* There is only one group of events, as where likwid-perfctr is given one. */
RAWPMU_INLINE void likwid_markerNextGroup(void)
{
}

RAWPMU_INLINE int likwid_markerStartRegion(const char *regionTag)
{
	RAWPMU_BEGIN(regionTag);
	return 0;
}

RAWPMU_INLINE int likwid_markerStopRegion(const char *regionTag)
{
	RAWPMU_END(regionTag);
	return 0;
}

RAWPMU_INLINE int likwid_markerResetRegion(const char *regionTag)
{
	if (rawpmu_attach_())
		rawpmu_table_.reset(regionTag);
	return 0;
}

/* @time is the elapsed time, whatever the events. */
RAWPMU_INLINE void likwid_markerGetRegion(const char *regionTag, int *nr_events, double *events,
					  double *time, int *count)
{
	int is_counted = rawpmu_attach_();
	size_t size = 0;
	double seconds = 0;
	uint64_t calls = 0;

	if (is_counted && nr_events && events && *nr_events > 0)
		size = (size_t)*nr_events;
	if (is_counted)
		calls = rawpmu_table_.get(regionTag, events, &size, &seconds);
	if (nr_events)
		*nr_events = (int)size;
	if (time)
		*time = seconds;
	if (count)
		*count = (int)calls;
}

/* Under names of our own, since the C library declares these only for _GNU_SOURCE. */
#ifdef __cplusplus
extern "C" {
#endif
int rawpmu_getcpu_(void) __asm__("sched_getcpu");
int rawpmu_setaffinity_(int thread, size_t size, const void *cpus) __asm__("sched_setaffinity");
#ifdef __cplusplus
}
#endif

RAWPMU_INLINE int likwid_getProcessorId(void)
{
	return rawpmu_getcpu_();
}

/* Returns 1 if it has succeeded, and else 0. */
RAWPMU_INLINE int likwid_pinThread(int processorId)
{
	unsigned long cpus[1024 / (8 * sizeof(long))] = { 0 };
	size_t cpu = (size_t)processorId, bits = 8 * sizeof(long);

	if (cpu >= 8 * sizeof(cpus))
		return 0;
	cpus[cpu / bits] = 1UL << cpu % bits;
	return !rawpmu_setaffinity_(0, sizeof(cpus), cpus);
}

/* As in LIKWID, that is the calling thread, and those that it starts later. */
RAWPMU_INLINE int likwid_pinProcess(int processorId)
{
	return likwid_pinThread(processorId);
}

#include <likwid-marker.h>

#endif
