# SPDX-License-Identifier: GPL-2.0-only
#
# The programs in examples/, and the examples in README.md and docs/.

TEST_PROGS := programs.sh manual.sh
TEST_GEN_FILES := access bare harness threads app manual

GUEST_EXTRAS := libcapstone.so.?

include ../topic.mk

vpath %.c $(TOP)/examples
vpath %.cpp $(TOP)/examples

PAGES := $(wildcard $(TOP)/README.md $(TOP)/docs/*.md)

# What an example leaves unused is no fault.
$(OUTPUT)/manual: export BUILD_c = $(LINK.c) -Wno-unused -I$(TOP)/lib/compat/include
$(OUTPUT)/manual: export BUILD_cpp = $(LINK.cpp) -Wno-unused
$(OUTPUT)/manual: export LIBRARIES = $(wildcard $(LIBRARY)/libjevents.a) $(LDLIBS)
$(OUTPUT)/manual: extract.py $(PAGES) $(HEADERS) $(LIBRARY)/librawpmu.a Makefile
	$(RM) -r $@
	python3 extract.py $@.new $(PAGES)
	mv $@.new $@
