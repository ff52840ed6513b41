# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := guest.sh
TEST_GEN_FILES := subject
GUEST_TOOLS := perf

include ../topic.mk
