/* SPDX-License-Identifier: GPL-2.0-only */
/* kselftest's harness, with skips that the runner can check against its table of guests. */
#ifndef SELFTESTS_NEED_H
#define SELFTESTS_NEED_H

#include <kselftest_harness.h>

#include "machine-features.h"

/* The runner limits each program's time, and knows how slow the machine is. The harness does not. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1200

/* In a test or a fixture's set-up: skip unless the machine has @feature, as in NEED("no-perf"). */
#define NEED(feature)                                      \
	do {                                               \
		if (!has_feature(feature))                 \
			SKIP(return, "needs %s", feature); \
	} while (0)

#endif
