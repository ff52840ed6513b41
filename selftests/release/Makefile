# SPDX-License-Identifier: GPL-2.0-only
#
# Builds each release from git history, to run its programs with today's library and module.

RELEASES := $(addprefix release-,$(file <../../packaging/releases))

TEST_PROGS := programs.sh
TEST_GEN_FILES := $(RELEASES)
TEST_FILES := releases.sh
HOST_PROGS := files.sh interface.sh
HOST_GEN_FILES := $(RELEASES)
HOST_FILES := releases.sh
HOST_PACKAGES := git jq

# Taken before topic.mk adds today's headers to them.
TOOLCHAIN := CFLAGS='$(CFLAGS)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)' LDLIBS= CXXFLAGS=-O2

include ../topic.mk

$(OUTPUT)/release-%: shared.mk
	$(RM) -r $@ $@.new $@.tree
	git -C $(TOP) archive --prefix=$(@F).tree/ $* | tar -x -C $(@D)
	$(MAKE) -C $@.tree -f Makefile -f $(CURDIR)/shared.mk $(TOOLCHAIN) O=build TO=$@ released
