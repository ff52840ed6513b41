# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := spans

include ../topic.mk
