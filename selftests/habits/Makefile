# SPDX-License-Identifier: GPL-2.0-only
#
# What people type for perf: each event form and each option of perf stat, beside perf itself.

TEST_PROGS := guest.sh
TEST_FILES := beside.sh
TEST_GEN_FILES := touch
GUEST_TOOLS := perf
HOST_PROGS := forms.py options.sh
HOST_FILES := beside.sh
HOST_GEN_FILES := touch
HOST_PACKAGES := jq linux-perf locales python3 strace

include ../topic.mk

# Without the sanitizers, whose page faults vary.
$(OUTPUT)/touch: touch.c $(HEADERS) Makefile
	$(CC) -O2 -D_GNU_SOURCE $(TEST_CPPFLAGS) $< -o $@
