# SPDX-License-Identifier: GPL-2.0-only
#
# Tests of the test bench: its guests are what their rows say.

TEST_GEN_PROGS := row drivers
TEST_PROGS := system.sh
TEST_GEN_FILES := $(if $(filter x86_64,$(ARCH)),pointer-size-i386)
HOST_PROGS := verdicts.py
GUEST_TOOLS := perf

include ../topic.mk
