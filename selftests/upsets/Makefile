# SPDX-License-Identifier: GPL-2.0-only

FILES := program rebuilt a.so b.so

TEST_GEN_PROGS := judge
TEST_GEN_FILES := $(FILES)
TEST_FILES := settings
HOST_GEN_PROGS := judge
HOST_GEN_FILES := $(FILES) plain
HOST_FILES := settings

include ../topic.mk

# The host counts page faults, to which the sanitizers would add their own.
ifeq ($(WHERE),host)
CXXFLAGS := $(filter-out -fsanitize=% -O1,$(CXXFLAGS)) -O2
LDLIBS := $(PLAIN_LIBS)
$(addprefix $(OUTPUT)/,$(FILES) judge): $(PLAIN)/rawpmu
endif

INSTRUMENTED = $(LINK.cpp) -finstrument-functions -finstrument-functions-exclude-file-list=/usr/,.h
DEPENDENCIES := functions.cpp $(HEADERS) $(LIBRARY)/librawpmu.a Makefile

# The second has other names at the same addresses.
$(OUTPUT)/rebuilt: PREFIX := g
$(OUTPUT)/program: PREFIX := f
$(OUTPUT)/program $(OUTPUT)/rebuilt: $(OUTPUT)/program.o $(DEPENDENCIES)
	$(INSTRUMENTED) -DPREFIX=$(PREFIX) $(INPUTS) $(LDLIBS) -rdynamic -Wl,-z,now -o $@

$(OUTPUT)/program.o: program.cpp $(HEADERS) Makefile
	$(COMPILE.cpp) $< -o $@

$(OUTPUT)/%.so: $(DEPENDENCIES)
	$(INSTRUMENTED) -DPREFIX=$* -shared -fPIC $< -Wl,-z,now -o $@
