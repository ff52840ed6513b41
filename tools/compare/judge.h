/* SPDX-License-Identifier: MIT */
/* Tells a change from noise. */
#ifndef TOOLS_COMPARE_JUDGE_H
#define TOOLS_COMPARE_JUDGE_H

#include "file.h"

/* From the least grave to the most. */
enum verdict {
	NOT_JUDGED,
	SAME,
	IMPROVED,
	CANNOT_TELL,
	REGRESSED,
};

/* Fractions of the old value. */
struct limits {
	double fail_above;
	double drift; /* the least noise of a count that depends on timing; NaN for the default */
	bool chosen; /* the user named the events, so all of them are judged */
};

struct judgement {
	const struct measurement *old, *new; /* one may be NULL */
	double change, noise; /* fractions of the old value; NaN where there are none */
	enum verdict verdict;
	char remark[256];
};

struct judgement judge(const struct measurement *old, const struct measurement *new,
		       const struct limits *limits);

#endif
