/* SPDX-License-Identifier: MIT */
/*
 * PAPI's high-level interface, over <rawpmu/region.h>. Its event sets are not here. `rawpmu regions`
 * chooses the events and prints the results.
 */
#ifndef RAWPMU_PAPI_H
#define RAWPMU_PAPI_H

#include <rawpmu/region.h>

#define PAPI_OK 0
#define PAPI_EINVAL (-1)
#define PAPI_VER_CURRENT 0x07000000

RAWPMU_INLINE int PAPI_hl_region_begin(const char *region)
{
	RAWPMU_BEGIN(region);
	return PAPI_OK;
}

RAWPMU_INLINE int PAPI_hl_region_end(const char *region)
{
	RAWPMU_END(region);
	return PAPI_OK;
}

/* PAPI adds the counts so far to its report. Ours has each region's total alone. */
RAWPMU_INLINE int PAPI_hl_read(const char *region)
{
	(void)region;
	return PAPI_OK;
}

/* Nothing has to be set up or stopped. */

RAWPMU_INLINE int PAPI_hl_stop(void)
{
	return PAPI_OK;
}

RAWPMU_INLINE int PAPI_library_init(int version)
{
	return version;
}

RAWPMU_INLINE int PAPI_thread_init(unsigned long (*id)(void))
{
	(void)id;
	return PAPI_OK;
}

RAWPMU_INLINE void PAPI_shutdown(void)
{
}

RAWPMU_INLINE char *PAPI_strerror(int code)
{
	static char no_error[] = "No error", unknown[] = "Unknown error code";

	return code == PAPI_OK ? no_error : unknown;
}

#endif
