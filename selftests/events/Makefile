# SPDX-License-Identifier: GPL-2.0-only

# The guests read the committed store too, which shows that every machine reads it alike.
TEST_GEN_PROGS := encode
TEST_PROGS := machine.sh
TEST_FILES := format-1
HOST_GEN_PROGS := encode counting fuzz
HOST_PROGS := commands.sh kernel.sh import.sh store.sh older.sh update.py vendor.py
HOST_FILES := format-1 data setup.sh
HOST_PACKAGES := python3 jq time
HOST_GEN_FILES := linux-source

include ../topic.mk

$(OUTPUT)/linux-source:
	echo '$(abspath $(KSELFTEST)/../../..)' >$@
