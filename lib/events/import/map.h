/* SPDX-License-Identifier: MIT */
/* Intel's and Linux's mapfile.csv, which say which files are for which CPUs. */
#ifndef RP_EVENTS_IMPORT_MAP_H
#define RP_EVENTS_IMPORT_MAP_H

#include "events/format.h"

struct rp_map_row {
	const char *path; /* below the map's folder */
	const char *version;
	bool folder; /* as Linux's rows name; Intel's name a file */
	bool core; /* it is for the core's events, which a CPU cannot do without */
	const struct rp_rule *rules;
	size_t nr_rules;
};

/* Calls @fn for each row that is for some CPU and of a kind that holds events or metrics. */
int rp_map_parse(const char *path, struct rp_text text,
		 int (*fn)(void *arg, const struct rp_map_row *row), void *arg);

#endif
