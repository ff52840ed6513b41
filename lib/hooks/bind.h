/* SPDX-License-Identifier: MIT */
/* Binds the calls of a function ahead of time. */
#ifndef RP_HOOKS_BIND_H
#define RP_HOOKS_BIND_H

/* In every file that is loaded now. @address is what the loader would find for @name. */
void rp_bind_now(const char *name, void *address);

#endif
