/* SPDX-License-Identifier: MIT */
/* Turns C++'s symbols back into names. */
#ifndef TOOLS_SYMBOLS_DEMANGLE_H
#define TOOLS_SYMBOLS_DEMANGLE_H

/* Returns an allocated name: the symbol itself, if it is not a mangled one. */
char *demangle(const char *symbol);

#endif
