# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := counts.sh full-disk.sh
TEST_GEN_FILES := work
HOST_PROGS := usage.sh files.sh
GUEST_TOOLS := perf

include ../topic.mk
