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
	need pmu exact tracepoints no-compat "$@"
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

insmod "$RAWPMU_MODULES/rawpmu_addr.ko"
while read -r name features; do
	# shellcheck disable=SC2086
	check "$name" example "$name" $features
done <manual/list
finish
