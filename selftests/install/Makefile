# SPDX-License-Identifier: GPL-2.0-only

HOST_PROGS := install.sh compilers.sh modules.sh completion.sh interface.sh packages.sh \
	prerequisites.sh
HOST_FILES := source.sh settings
HOST_PACKAGES := clang cmake git groff-base lintian musl-tools

include ../topic.mk
