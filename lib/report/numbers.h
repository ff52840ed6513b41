/* SPDX-License-Identifier: MIT */
/* Sets the locale aside, for this thread only, while numbers are read or written for programs. */
#ifndef RP_REPORT_NUMBERS_H
#define RP_REPORT_NUMBERS_H

#include <locale.h>

/* Neither glibc nor musl allocates for the "C" locale, so this cannot fail. */
static inline locale_t rp_plain_numbers(void)
{
	return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void rp_restore_numbers(locale_t before)
{
	freelocale(uselocale(before));
}

#endif
