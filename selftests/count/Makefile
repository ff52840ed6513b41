# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := flows reads groups targets choice losses births modifiers \
	$(if $(filter x86_64,$(ARCH)),,arm-cores)
HOST_GEN_PROGS := assign plans quality

include ../topic.mk

$(OUTPUT)/births: LDLIBS += -Wl,--wrap=syscall
