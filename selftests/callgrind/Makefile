# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := regions.sh
TEST_FILES := settings
TEST_GEN_FILES := hooks markers
DEBIAN_SOURCES := $(if $(filter guest,$(WHERE)),cjson lz4 zlib)

# Valgrind runs here, and the guest runs the same files.
ifeq ($(WHERE) $(ARCH),guest $(shell uname -m | grep -x x86_64))
TEST_GEN_FILES += hooks.counts markers.counts
BUILD_PACKAGES := binutils python3 valgrind
endif

include ../topic.mk

THEIR_FILES = $(SOURCE_lz4)/lib/lz4.c $(SOURCE_cjson)/cJSON.c \
	$(patsubst %,$(SOURCE_zlib)/%.c,adler32 crc32 deflate inffast inflate inftrees trees zutil)

# Valgrind and the guest count the turns of a rep instruction differently.
FLAGS = -O2 -fno-tree-loop-distribute-patterns $(if $(filter x86_64,$(ARCH)),-mstringop-strategy=libcall)

CPPFLAGS += -isystem $(SOURCE_lz4)/lib -isystem $(SOURCE_cjson) -isystem $(SOURCE_zlib)
WRAPPED := memcpy memmove memset strlen strncmp

$(OUTPUT)/hooks.o: FLAGS += -finstrument-functions
$(OUTPUT)/hooks: FLAGS += -finstrument-functions -finstrument-functions-exclude-file-list=spin.h
$(OUTPUT)/markers: FLAGS += -DMARKERS

$(OUTPUT)/hooks.o $(OUTPUT)/markers.o: Makefile
	$(CC) $(FLAGS) -w -r $(THEIR_FILES) -o $@

$(OUTPUT)/hooks $(OUTPUT)/markers: %: %.o subject.c strings.c $(HEADERS) $(LIBRARY)/librawpmu.a
	$(LINK.c) $(FLAGS) $(INPUTS) $(LDLIBS) -Wl,-z,now $(WRAPPED:%=-Wl,--wrap=%) -o $@

$(OUTPUT)/dumps.so: dumps.c $(HEADERS) Makefile
	$(LINK.c) -shared -fPIC -Wl,-z,now $< -o $@

$(OUTPUT)/%.counts: $(OUTPUT)/% $(OUTPUT)/dumps.so judge.py
	python3 judge.py $< $(OUTPUT)/dumps.so >$@
