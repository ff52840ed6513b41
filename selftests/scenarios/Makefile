# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := scenarios
TEST_FILES := settings

include ../topic.mk

$(OUTPUT)/scenarios: draw.c judge.c worker.c
