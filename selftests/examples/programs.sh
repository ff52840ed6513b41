#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The programs in examples/ print what they should.
. ../common/tap.sh
. ../common/examples.sh

insmod "$RAWPMU_MODULES/rawpmu.ko"

# A turn takes two instructions, and each read a few.
bare() {
	need exact
	trap 'rawpmu program --clear; rawpmu access device' EXIT
	rawpmu access all
	register=$(rawpmu program -e instructions | awk 'END { print $1 }')
	exits 0 ./bare "$register"
	holds "n[1] >= 2000 && n[1] < 2050"
}

harness() {
	need exact
	exits 0 ./harness
	holds "n[1] == 0 && n[2] == 2001 && n[3] > 0"
	./harness --json >"$scratch/old.json"
	./harness --json >"$scratch/new.json"
	rawpmu compare "$scratch/old.json" "$scratch/new.json"
}

threads() {
	need exact perf-events
	exits 0 ./threads
	holds "n[1] >= 2e6 && n[4] >= 8e6 && n[4] < 8.001e6 && n[5] >= 2e7 && n[5] < 2.1e7"
}

# An emulator has no caches, so only the instructions tell anything. It is slow to shuffle, too.
access() {
	need exact
	exits 0 ./access "$(has amd perf && echo 256 || echo 4)"
	holds "count == 2 && n[1] > 3 && n[1] < 10 && n[1] < n[2] * 1.01 && n[2] < n[1] * 1.01"
}

for case in bare harness threads access; do
	check "$case" "$case"
done
finish
