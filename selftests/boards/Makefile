# SPDX-License-Identifier: GPL-2.0-only
#
# The traps of real machines. Most of these tests need the one guest that has their trap.

TEST_GEN_PROGS := follow kept two-pmus realtime $(if $(filter x86_64,$(ARCH)),x86,arm)
TEST_PROGS := advice.sh
GUEST_TOOLS := perf

include ../topic.mk
