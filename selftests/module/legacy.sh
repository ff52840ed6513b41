#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A program that was written for the old enabler modules.
# shellcheck source=../common/tap.sh
. ../common/tap.sh

is_told_so() {
	exits 1 ./legacy-program
	contains "$output" "disabled"
}

counts() {
	need pmu
	insmod "$RAWPMU_MODULES/rawpmu.ko" access=all
	exits 0 ./legacy-program
	has frozen && return
	for line in "CPU cycles" "Cycle Count" "Later cycles"; do
		echo "$output" | grep -q "^$line: [1-9]" || fail "no $line in: $output"
	done
	contains "$output" "Increments: 100"
}

check "without the module it is told so" is_told_so
check "with access=all it counts" counts
finish
