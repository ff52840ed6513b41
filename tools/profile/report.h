/* SPDX-License-Identifier: MIT */
/* Prints finished counts. */
#ifndef TOOLS_PROFILE_REPORT_H
#define TOOLS_PROFILE_REPORT_H

#include "profile/counts.h"

void write_profile_table(FILE *out, const struct counts *counts);
void write_profile_json(FILE *out, const struct counts *counts);

#endif
