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
#define PAPI_ENOMEM (-2)
#define PAPI_ESYS (-3)
#define PAPI_ENOEVNT (-7)
#define PAPI_ENOTRUN (-9)
#define PAPI_EMISC (-14)
#define PAPI_NULL (-1)

#define PAPI_MIN_STR_LEN 64
#define PAPI_MAX_STR_LEN 128
#define PAPI_2MAX_STR_LEN 256
#define PAPI_HUGE_STR_LEN 1024

#define PAPI_VERSION_NUMBER(major, minor, revision, increment) \
	((major) << 24 | (minor) << 16 | (revision) << 8 | (increment))
#define PAPI_VERSION_MAJOR(version) ((version) >> 24 & 0xff)
#define PAPI_VERSION_MINOR(version) ((version) >> 16 & 0xff)
#define PAPI_VERSION_REVISION(version) ((version) >> 8 & 0xff)
#define PAPI_VERSION_INCREMENT(version) ((version)&0xff)
#define PAPI_VERSION PAPI_VERSION_NUMBER(7, 0, 0, 0)
#define PAPI_VER_CURRENT PAPI_VERSION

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

/* No call here fails, so there is no error to print. */
RAWPMU_INLINE void PAPI_perror(const char *message)
{
	(void)message;
}

#endif
