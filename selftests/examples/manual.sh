#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs what extract.py made of the manual's examples. A page's examples share a folder and a module.
. ../common/tap.sh

here=$PWD

# example PROGRAM FEATURE...
example() {
	program=$1
	shift
	need pmu exact no-compat "$@"
	folder=$scratch/${program%:*}
	if [ ! -d "$folder" ]; then
		mkdir "$folder"
		cp app "$folder"
		[ ! -d /sys/module/rawpmu ] || rmmod rawpmu
		insmod "$RAWPMU_MODULES/rawpmu.ko"
	fi
	cd "$folder"
	"$here/manual/$program" </dev/null
}

# Each turn of its loop is the same few instructions, whichever the compiler chose.
the_readmes_program_counts_exactly() {
	need pmu exact no-compat
	program=$(grep -l 'instructions, by the' "$here"/manual/README.md:*)
	[ ! -d /sys/module/rawpmu ] || rmmod rawpmu
	insmod "$RAWPMU_MODULES/rawpmu.ko"
	first=$(RAWPMU_BACKEND=direct "$program")
	echo "$first" >"$scratch/readme"
	contains "$first" "instructions, by the direct back end"
	count=${first%% *}
	[ $((count >= 4000 && count <= 9000)) = 1 ] || fail "$first"
	! has direct-reads || [ $((count % 1000)) -le 40 ] || fail "$first"
	for _ in 1 2 3; do
		RAWPMU_BACKEND=direct "$program"
	done | grep -qxF "$first"
}

check "the README's program counts exactly" the_readmes_program_counts_exactly
[ ! -f "$scratch/readme" ] || sed 's/^/# /' "$scratch/readme"
insmod "$RAWPMU_MODULES/rawpmu_addr.ko"
while read -r name features; do
	# shellcheck disable=SC2086
	check "$name" example "$name" $features
done <manual/list
finish
