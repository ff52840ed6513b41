# SPDX-License-Identifier: GPL-2.0-only

HOST_PROGS := names.py
HOST_GEN_FILES := ours theirs linux-source
HOST_PACKAGES := libpfm4-dev python3 time valgrind

include ../../selftests/topic.mk

$(OUTPUT)/theirs: LDLIBS = -lpfm

$(OUTPUT)/linux-source:
	echo '$(abspath $(KSELFTEST)/../../..)' >$@
