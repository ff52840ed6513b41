/* SPDX-License-Identifier: GPL-2.0-only */
/* kselftest's harness, with skips that the runner can check against its table of guests. */
#ifndef SELFTESTS_NEED_H
#define SELFTESTS_NEED_H

#include <kselftest_harness.h>

#include "machine-features.h"

/* In a test or a fixture's set-up: skip unless the machine has @feature, as in NEED("no-perf"). */
#define NEED(feature)                                      \
	do {                                               \
		if (!has_feature(feature))                 \
			SKIP(return, "needs %s", feature); \
	} while (0)

#endif
