#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# What a whole run of "stat true" costs. These guests' clock advances 1 ns for each instruction.
set -eu

# row LABEL COMMAND...
row() {
	label=$1
	shift
	TERM=dumb rawpmu stat -x, -o - -r 3 -e task-clock "$@" -o /dev/null -e instructions true |
		awk -F, -v label="$label" '{ printf "%-22s %8.1f\n", label, $1 / 1e6 }'
}

insmod "$RAWPMU_MODULES/rawpmu.ko"
echo "Millions of instructions, user and kernel, to count the command 'true'"
row "rawpmu stat, direct" rawpmu stat --backend direct
if ../common/has-feature perf >/dev/null; then
	row "rawpmu stat, perf" rawpmu stat --backend perf
	row "perf stat" perf stat
fi
