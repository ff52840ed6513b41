/* SPDX-License-Identifier: MIT */
/* Finds the file behind a symbolic link, so that replacing it leaves the link in place. */
#ifndef RP_UTIL_LINKS_H
#define RP_UTIL_LINKS_H

#include <limits.h>

/* The folder that holds @path's last component. @path is shorter than PATH_MAX. */
void rp_folder_of(const char *path, char folder[static PATH_MAX]);

/*
 * Follows the links at the end of @path. Unlike realpath(), it works where the file does not exist
 * yet. It stops at a link of /proc, which stands for an open descriptor. Gives 0 or -errno.
 */
int rp_follow_links(const char *path, char target[static PATH_MAX]);

#endif
