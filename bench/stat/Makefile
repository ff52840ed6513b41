# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := cost.sh
GUEST_TOOLS := perf

include ../../selftests/topic.mk
