# SPDX-License-Identifier: GPL-2.0-only
#
# LEGACY_PROGRAM may name the source of a register-level Arm program, which is then run unchanged.

TEST_GEN_PROGS := access requests program
TEST_PROGS := commands.sh
HOST_PROGS := usage.sh

ifneq ($(ARCH),x86_64)
TEST_GEN_PROGS += armpmu
TEST_PROGS += $(if $(LEGACY_PROGRAM),legacy.sh)
TEST_GEN_FILES := $(if $(LEGACY_PROGRAM),legacy-program)
endif

include ../topic.mk

$(OUTPUT)/legacy-program: $(LEGACY_PROGRAM) legacy-caller.c $(HEADERS)
	$(LINK.c) -include rawpmu/armpmu.h -include legacy-caller.h $(INPUTS) -o $@
