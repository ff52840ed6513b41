# SPDX-License-Identifier: GPL-2.0-only

# One program for each of jevents' headers.
TEST_GEN_PROGS := jevents rdpmc interrupts perf-iter perf-record jsession measure
TEST_FILES := events.json

LDLIBS = $(LIBRARY)/librawpmu-jevents.a

include ../topic.mk

CPPFLAGS += -I$(TOP)/lib/compat/include

$(TEST_GEN_PROGS): $(LIBRARY)/librawpmu-jevents.a
