# SPDX-License-Identifier: GPL-2.0-only

# Records are decoded in guests too, for the sake of 32-bit programs.
TEST_GEN_PROGS := live records
HOST_GEN_PROGS := records hardware sources fuzz

include ../topic.mk

$(addprefix $(OUTPUT)/,records hardware fuzz): mock.c
$(OUTPUT)/fuzz: fuzz-target.c
