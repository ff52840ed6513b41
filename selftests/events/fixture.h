/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EVENTS_FIXTURE_H
#define EVENTS_FIXTURE_H

#include <stdlib.h>

/*
 * format-1 is data/ as the first release imported it. Never write it again: a store that users
 * have made must open for ever. A later format gets a folder of its own.
 */
__attribute__((constructor)) static void use_fixture(void)
{
	setenv("RAWPMU_EVENTS_DIR", "format-1", 1);
	setenv("SYSFS_PATH", "no-kernel", 1);
	setenv("JEVENTS_CACHEDIR", "no-cache", 1);
	unsetenv("EVENTMAP");
}

#endif
