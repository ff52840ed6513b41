# SPDX-License-Identifier: GPL-2.0-only
#
# Tests of the test bench: its guests are what their rows say.

TEST_GEN_PROGS := row

include ../topic.mk
