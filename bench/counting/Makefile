# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := counting.sh
TEST_GEN_FILES := reads switches
HOST_GEN_PROGS := reads
HOST_PACKAGES := libpapi-dev

include ../../selftests/topic.mk

TOOLS := $(KSELFTEST)/../..
CPPFLAGS += -I$(TOP)/selftests/budget -isystem $(TOOLS)/lib/perf/include

$(OUTPUT)/reads $(OUTPUT)/switches: $(wildcard $(TOP)/selftests/budget/*.h)
$(OUTPUT)/reads: peers.c $(OUTPUT)/libperf.o
$(OUTPUT)/reads: LDLIBS += -lpapi

# Debian has libperf only as part of Linux's source.
$(OUTPUT)/libperf.o: $(wildcard $(addprefix $(TOOLS)/lib/,perf/*.c zalloc.c api/fd/array.c))
	$(CC) -O2 -D_GNU_SOURCE -r -o $@ $^ $(addprefix -I$(TOOLS)/,lib/perf/include lib include \
		arch/$(subst x86_64,x86,$(ARCH))/include include/uapi)
