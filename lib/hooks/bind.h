/* SPDX-License-Identifier: MIT */
/* Decides where calls between files lead, ahead of the loader or against it. */
#ifndef RP_HOOKS_BIND_H
#define RP_HOOKS_BIND_H

#include <stdbool.h>

/*
 * Binds @name in every file that is loaded now. @address is what the loader would find for it.
 * Returns whether any file but this one calls it.
 */
bool rp_bind_now(const char *name, void *address);

/* Leads our own calls straight to the C library, past any function that the program has replaced. */
void rp_bind_to_libc(void);

#endif
