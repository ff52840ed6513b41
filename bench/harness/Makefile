# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := harness.sh
TEST_GEN_FILES := samples

include ../../selftests/topic.mk

CPPFLAGS += -I$(TOP)/selftests/budget

$(OUTPUT)/samples: $(wildcard $(TOP)/selftests/budget/*.h)
