/* SPDX-License-Identifier: MIT */
/* LIKWID's marker macros. They need no LIKWID_PERFMON: with nobody counting, they cost next to nothing. */
#include <likwid.h>

#ifndef RAWPMU_LIKWID_MARKER_H
#define RAWPMU_LIKWID_MARKER_H

#define LIKWID_MARKER_INIT likwid_markerInit()
#define LIKWID_MARKER_THREADINIT likwid_markerThreadInit()
#define LIKWID_MARKER_SWITCH likwid_markerNextGroup()
#define LIKWID_MARKER_REGISTER(regionTag) likwid_markerRegisterRegion(regionTag)
#define LIKWID_MARKER_START(regionTag) likwid_markerStartRegion(regionTag)
#define LIKWID_MARKER_STOP(regionTag) likwid_markerStopRegion(regionTag)
#define LIKWID_MARKER_RESET(regionTag) likwid_markerResetRegion(regionTag)
#define LIKWID_MARKER_GET(regionTag, nevents, events, time, count) \
	likwid_markerGetRegion(regionTag, nevents, events, time, count)
#define LIKWID_MARKER_WRITE_FILE(markerfile) likwid_markerWriteFile(markerfile)
#define LIKWID_MARKER_CLOSE likwid_markerClose()

/* Those for GPUs do nothing, as in LIKWID without LIKWID_NVMON and LIKWID_ROCMON. */
#define NVMON_MARKER_INIT
#define NVMON_MARKER_THREADINIT
#define NVMON_MARKER_SWITCH
#define NVMON_MARKER_REGISTER(regionTag)
#define NVMON_MARKER_START(regionTag)
#define NVMON_MARKER_STOP(regionTag)
#define NVMON_MARKER_RESET(regionTag)
#define NVMON_MARKER_GET(regionTag, ngpus, nevents, events, time, count)
#define NVMON_MARKER_WRITE_FILE(markerfile)
#define NVMON_MARKER_CLOSE

#define ROCMON_MARKER_INIT
#define ROCMON_MARKER_THREADINIT
#define ROCMON_MARKER_SWITCH
#define ROCMON_MARKER_REGISTER(regionTag)
#define ROCMON_MARKER_START(regionTag)
#define ROCMON_MARKER_STOP(regionTag)
#define ROCMON_MARKER_RESET(regionTag)
#define ROCMON_MARKER_GET(regionTag, ngpus, nevents, events, time, count)
#define ROCMON_MARKER_WRITE_FILE(markerfile)
#define ROCMON_MARKER_CLOSE

#define LIKWID_NVMARKER_INIT
#define LIKWID_NVMARKER_THREADINIT
#define LIKWID_NVMARKER_SWITCH
#define LIKWID_NVMARKER_REGISTER(regionTag)
#define LIKWID_NVMARKER_START(regionTag)
#define LIKWID_NVMARKER_STOP(regionTag)
#define LIKWID_NVMARKER_RESET(regionTag)
#define LIKWID_NVMARKER_GET(regionTag, ngpus, nevents, events, time, count)
#define LIKWID_NVMARKER_CLOSE

#endif
