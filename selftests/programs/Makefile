# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := programs
TEST_GEN_FILES := plugin.so valgrind

include ../topic.mk

$(OUTPUT)/plugin.so: plugin.c $(LIBRARY)/librawpmu.a Makefile
	$(LINK.c) -shared -fPIC -Wl,--exclude-libs,ALL $< $(LDLIBS) -o $@

# Only the tool that checks nothing, which is enough to emulate every instruction.
VALGRIND_ARCH := $(subst x86_64,amd64,$(ARCH))
$(OUTPUT)/valgrind:
	cd $(PKG_CONFIG_SYSROOT_DIR)/usr && install -D -t $@ bin/valgrind.bin \
		libexec/valgrind/none-$(VALGRIND_ARCH)-linux \
		libexec/valgrind/vgpreload_core-$(VALGRIND_ARCH)-linux.so
