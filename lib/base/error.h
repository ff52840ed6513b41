/* SPDX-License-Identifier: MIT */
#ifndef RP_BASE_ERROR_H
#define RP_BASE_ERROR_H

#include <errno.h>
#include <rawpmu/api.h>

#define RP_ERROR_MAX 768

/* The arguments may include rawpmu_last_error(), to add context to a failure. */
void rp_set_error(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Records "cause; cure" for rawpmu_last_error() and gives -@err. @err may be errno itself. */
#define rp_fail(err, ...)                          \
	({                                         \
		int rp_errno_ = (err);             \
		rp_set_error(__VA_ARGS__);         \
		rp_errno_ > 0 ? -rp_errno_ : -EIO; \
	})

#define rp_no_memory() rp_fail(ENOMEM, "out of memory")

#endif
