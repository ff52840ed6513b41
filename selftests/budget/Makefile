# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := budget
TEST_GEN_FILES := marked

include ../topic.mk

$(OUTPUT)/marked: CFLAGS += -finstrument-functions
