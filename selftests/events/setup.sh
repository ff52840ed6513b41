# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Keeps a test from the user's own stores, caches and kernel.

# shellcheck source=../common/tap.sh
. ../common/tap.sh

unset EVENTMAP SUDO_USER XDG_DATA_HOME XDG_CACHE_HOME RAWPMU_EVENTS_URL
export RAWPMU_EVENTS_DIR="$PWD/format-1" SYSFS_PATH="$scratch/sys" JEVENTS_CACHEDIR="$scratch/cache"

# Gives this case an empty store, and an empty folder in $work.
afresh() {
	work=$(mktemp -d "$scratch/XXXXXX")
	RAWPMU_EVENTS_DIR=$work/new/store
}

# raw CPU EVENT
raw() {
	rawpmu encode --raw --model "$@"
}

# pmu NAME TYPE [FILE=TEXT]...: adds a PMU to the stand-in for sysfs.
pmu() {
	folder=$SYSFS_PATH/bus/event_source/devices/$1
	mkdir -p "$folder/format" "$folder/events"
	echo "$2" >"$folder/type"
	shift 2
	for file; do
		echo "${file#*=}" >"$folder/${file%%=*}"
	done
}
