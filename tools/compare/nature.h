/* SPDX-License-Identifier: MIT */
/* Tells from an event's name what its count depends on. */
#ifndef TOOLS_COMPARE_NATURE_H
#define TOOLS_COMPARE_NATURE_H

enum nature {
	TIMING, /* caches, clock rates and neighbours; assumed of any event that we do not know */
	WORK, /* only the code and its input */
	FAULTS, /* likewise, and a little the address space's layout */
	LOAD, /* how busy the machine was */
};

enum nature nature_of(const char *event);

#endif
