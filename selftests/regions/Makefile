# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := counts.sh
TEST_FILES := rows.sh settings
TEST_GEN_FILES := subject calls guards
HOST_PROGS := nesting.sh neighbours.sh outputs.sh hostile.sh ports.sh
HOST_FILES := rows.sh
HOST_GEN_FILES := subject calls guards scribble likwid papi static plain plain-subject plain-replaces \
	plain-calls non-pie theirs
HOST_PACKAGES := binutils jq python3 time
DEBIAN_SOURCES := $(if $(filter host,$(WHERE)),likwid papi)

include ../topic.mk

$(OUTPUT)/calls $(OUTPUT)/guards: CFLAGS += -finstrument-functions \
	-finstrument-functions-exclude-file-list=spin.h,/usr/
$(OUTPUT)/likwid: CPPFLAGS += -I$(TOP)/lib/compat/likwid -DLIKWID_PERFMON
$(OUTPUT)/papi: CPPFLAGS += -I$(TOP)/lib/compat/papi
COMPAT_HEADERS := $(wildcard $(TOP)/lib/compat/likwid/* $(TOP)/lib/compat/papi/*)
$(OUTPUT)/likwid $(OUTPUT)/papi: $(COMPAT_HEADERS)
$(OUTPUT)/scribble: $(TOP)/util/region-memory.h

$(OUTPUT)/static: Makefile
	echo 'int main(void) { return 0; }' | $(CC) -static -finstrument-functions -x c - -o $@

$(OUTPUT)/plain-%: %.c $(PLAIN)/rawpmu $(HEADERS)
	$(CC) -O2 -pthread -D_GNU_SOURCE $(TEST_CPPFLAGS) $(PLAIN_CFLAGS) $< $(PLAIN_LIBS) -o $@

$(OUTPUT)/plain-calls $(OUTPUT)/plain-replaces: PLAIN_CFLAGS := -finstrument-functions -fno-builtin

$(OUTPUT)/non-pie: library.cpp Makefile
	$(CXX) -O2 -no-pie -fno-pie -finstrument-functions $< -o $@

# LIKWID's and PAPI's own programs, as they are.
LIKWID_EXAMPLES := examples/C-markerAPI $(addprefix test/,serial testmarker-cnt \
	testmarker-omp)
PAPI_TESTS := serial_hl pthread_hl omp_hl
THEIRS = $(CC) -O1 -w -Werror=implicit-function-declaration -fopenmp -I$(TOP)/lib/include

$(OUTPUT)/theirs: papi-verdicts.c $(PLAIN)/rawpmu $(HEADERS) $(COMPAT_HEADERS) Makefile
	mkdir -p $@
	$(foreach example,$(LIKWID_EXAMPLES),$(THEIRS) -DLIKWID_PERFMON -I$(TOP)/lib/compat/likwid \
		$(SOURCE_likwid)/$(example).c $(PLAIN_LIBS) -o $@/$(notdir $(example)) &&) true
	$(THEIRS) -I$(TOP)/lib/compat/papi $(SOURCE_papi)/src/examples/high_level.c $(PLAIN_LIBS) \
		-o $@/high_level
	$(foreach test,$(PAPI_TESTS),$(THEIRS) -I$(TOP)/lib/compat/papi -I$(SOURCE_papi)/src/testlib \
		$(addprefix $(SOURCE_papi)/src/,ctests/$(test).c testlib/do_loops.c) $< \
		$(PLAIN_LIBS) -o $@/$(test) &&) true
	touch $@
