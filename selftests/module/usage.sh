#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Wrong usage of info, access and program, which is refused before the module is asked.
# shellcheck source=../common/tap.sh
. ../common/tap.sh

refused() {
	words=$1
	shift
	exits 2 rawpmu "$@"
	contains "$output" "$words"
	contains "$output" "--help"
}

check "an unknown command" refused "not a command" count
check "an unknown policy" refused "device, read or all" access everyone
check "two policies" refused "one policy" access read all
check "nothing to program" refused "-e EVENTS or --clear" program
check "events and --clear" refused "-e EVENTS or --clear" program --clear -e cycles
check "events without -e" refused "follow -e" program cycles
check "an argument to info" refused "not an option" info cpus
finish
