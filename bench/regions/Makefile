# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := regions.sh
TEST_GEN_FILES := marked marked-papi
ifneq ($(ARCH),arm)
GUEST_TOOLS := uftrace libmcount.so libmcount-fast.so
endif

include ../../selftests/topic.mk

vpath %.c $(TOP)/selftests/budget

$(OUTPUT)/marked: CFLAGS += -finstrument-functions

$(OUTPUT)/marked-papi: marked.c $(HEADERS) $(LIBRARY)/librawpmu.a Makefile
	$(LINK.c) -DWITH_PAPI $(INPUTS) $(LDLIBS) -lpapi -o $@
