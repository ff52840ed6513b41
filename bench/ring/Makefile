# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := ring

LDLIBS = $(LIBRARY)/librawpmu-jevents.a

include ../../selftests/topic.mk
include ../libperf.mk

CPPFLAGS += -I$(TOP)/lib/compat/include

$(OUTPUT)/ring: $(OUTPUT)/libperf.o $(LIBRARY)/librawpmu-jevents.a
