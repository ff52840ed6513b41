# SPDX-License-Identifier: GPL-2.0-only
#
# Debian has libperf only as part of Linux's source. Include this after topic.mk.

TOOLS := $(KSELFTEST)/../..
CPPFLAGS += -isystem $(TOOLS)/lib/perf/include

$(OUTPUT)/libperf.o: $(wildcard $(addprefix $(TOOLS)/lib/,perf/*.c zalloc.c api/fd/array.c))
	$(CC) -O2 -D_GNU_SOURCE -r -o $@ $^ $(addprefix -I$(TOOLS)/,lib/perf/include lib include \
		arch/$(subst x86_64,x86,$(ARCH))/include include/uapi)
