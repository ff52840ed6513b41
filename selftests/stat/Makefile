# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := counts.sh marks.sh full-disk.sh
TEST_FILES := counting.sh settings
TEST_GEN_FILES := work subject
HOST_PROGS := usage.sh files.sh
HOST_PACKAGES := python3
GUEST_TOOLS := perf

include ../topic.mk
