# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := counts.sh
TEST_FILES := rows.sh settings
TEST_GEN_FILES := subject calls guards
HOST_PROGS := nesting.sh outputs.sh hostile.sh
HOST_FILES := rows.sh
HOST_GEN_FILES := subject calls guards scribble likwid papi static plain
HOST_PACKAGES := jq python3 time

include ../topic.mk

$(OUTPUT)/calls $(OUTPUT)/guards: CFLAGS += -finstrument-functions \
	-finstrument-functions-exclude-file-list=spin.h,/usr/
$(OUTPUT)/likwid: CPPFLAGS += -I$(TOP)/lib/compat/likwid -DLIKWID_PERFMON
$(OUTPUT)/papi: CPPFLAGS += -I$(TOP)/lib/compat/papi
$(OUTPUT)/likwid $(OUTPUT)/papi: $(wildcard $(TOP)/lib/compat/likwid/* $(TOP)/lib/compat/papi/*)
$(OUTPUT)/scribble: $(TOP)/util/region-memory.h

$(OUTPUT)/static: Makefile
	echo 'int main(void) { return 0; }' | $(CC) -static -finstrument-functions -x c - -o $@

# The command and the subject without the sanitizers, whose memory would hide ours.
$(OUTPUT)/plain: subject.c $(LIBRARY)/librawpmu.a $(LIBRARY)/rawpmu
	env -u MAKEFLAGS $(MAKE) -s -C $(TOP) O=$@.o CFLAGS=-O2 user
	mkdir -p $@
	cp $@.o/rawpmu $@.o/librawpmu-hooks.so $@
	$(CC) -O2 -pthread -D_GNU_SOURCE $(TEST_CPPFLAGS) $< $@.o/librawpmu.a -lmnl -ljson-c -ldl -lm \
		-o $@/subject
	touch $@
