/* SPDX-License-Identifier: MIT */
/*
 * The functions of LIKWID's marker interface, over <rawpmu/region.h>. The rest of LIKWID is not
 * here. `rawpmu regions` takes the place of `likwid-perfctr -m`.
 */
#ifndef RAWPMU_LIKWID_H
#define RAWPMU_LIKWID_H

#include <rawpmu/region.h>

/* A thread is set up at its first region, and the command prints the results. */

RAWPMU_INLINE void likwid_markerInit(void)
{
}

RAWPMU_INLINE void likwid_markerThreadInit(void)
{
}

RAWPMU_INLINE int likwid_markerRegisterRegion(const char *regionTag)
{
	(void)regionTag;
	(void)rawpmu_attach_();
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
		rawpmu_markers_.reset(regionTag);
	return 0;
}

/* @time is 0 unless one of the events is a time, such as duration_time. */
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
		calls = rawpmu_markers_.get(regionTag, events, &size, &seconds);
	if (nr_events)
		*nr_events = (int)size;
	if (time)
		*time = seconds;
	if (count)
		*count = (int)calls;
}

#include <likwid-marker.h>

#endif
