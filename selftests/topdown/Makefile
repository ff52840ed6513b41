# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := guest.sh
TEST_GEN_FILES := subject linux-events.tar
GUEST_TOOLS := perf

include ../topic.mk

# The second level's formulas for one core, from Linux's source.
$(OUTPUT)/linux-events.tar: Makefile
	tar -cf $@ -C $(KSELFTEST)/../../perf/pmu-events/arch --exclude='uncore-*' \
		x86/mapfile.csv x86/sapphirerapids
