# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_FILES := has-feature
TEST_FILES := tap.sh examples.sh suspend
HOST_GEN_FILES := $(TEST_GEN_FILES)
HOST_FILES := $(TEST_FILES)

include ../topic.mk
