/* SPDX-License-Identifier: MIT */
/*
 * What every rawpmu header shares.
 *
 * Calls return 0 or a negative errno unless they say otherwise. A struct whose first member is
 * `size` may grow: set that to sizeof the struct, and zero what you do not use.
 */
#ifndef RAWPMU_API_H
#define RAWPMU_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define RAWPMU_API extern "C" __attribute__((__visibility__("default")))
#else
#define RAWPMU_API extern __attribute__((__visibility__("default")))
#endif

/* -finstrument-functions would put its hooks even into functions that are inlined. */
#define RAWPMU_INLINE \
	static inline __attribute__((__always_inline__, __unused__, __no_instrument_function__))

/* The privilege levels in which an event counts. */
#define RAWPMU_USER 0x1u
#define RAWPMU_KERNEL 0x2u
#define RAWPMU_HYPERVISOR 0x4u /* set only for an event that has :h, and lacks :u or :k */

/**
 * rawpmu_mode_name() - name the privilege levels in which an event counts
 * @mode: a count's or a result's
 *
 * Return: "user", "kernel" or "hypervisor", or two of them as in "user+kernel".
 */
RAWPMU_API const char *rawpmu_mode_name(uint32_t mode);

/**
 * rawpmu_last_error() - describe this thread's last failure
 *
 * Return: the cause and its cure on one line, valid until this thread next calls the library.
 */
RAWPMU_API const char *rawpmu_last_error(void);

#endif
