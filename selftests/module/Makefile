# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := access requests program $(if $(filter x86_64,$(ARCH)),,armpmu)
TEST_PROGS := commands.sh
HOST_PROGS := usage.sh

include ../topic.mk
