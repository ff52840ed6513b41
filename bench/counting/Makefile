# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := counting.sh
TEST_GEN_FILES := reads switches
HOST_GEN_PROGS := reads
HOST_PACKAGES := libpapi-dev

include ../../selftests/topic.mk
include ../libperf.mk

CPPFLAGS += -I$(TOP)/selftests/budget

$(OUTPUT)/reads $(OUTPUT)/switches: $(wildcard $(TOP)/selftests/budget/*.h)
$(OUTPUT)/reads: peers.c $(OUTPUT)/libperf.o
$(OUTPUT)/reads: LDLIBS += -lpapi
