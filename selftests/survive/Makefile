# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := power perf tasks stress

include ../topic.mk
