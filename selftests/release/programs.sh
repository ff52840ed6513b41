#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# A release's examples and its command count as they did, with today's library and module.
. ./releases.sh
. ../common/examples.sh
: "${old:=}"

insmod "$RAWPMU_MODULES/rawpmu.ko"
[ ! -e /proc/sys/kernel/perf_user_access ] || echo 1 >/proc/sys/kernel/perf_user_access

backends() {
	echo direct
	! has perf || echo perf
}

it_gets_todays_library() {
	for program in rawpmu harness threads access; do
		exits 0 env LD_TRACE_LOADED_OBJECTS=1 "$old/$program"
		contains "$output" "=> $LD_LIBRARY_PATH/librawpmu.so.0"
	done
}

bare() {
	need exact
	trap 'rawpmu program --clear; rawpmu access device' EXIT
	"$old/rawpmu-static" access all
	register=$("$old/rawpmu" program -e instructions | awk 'END { print $1 }')
	exits 0 "$old/bare" "$register"
	holds "n[1] >= 2000 && n[1] < 2050"
}

harness() {
	need exact
	for backend in $(backends); do
		export RAWPMU_BACKEND="$backend"
		exits 0 "$old/harness"
		holds "n[1] == 0 && n[2] == 2001 && n[3] > 0"
		contains "$output" "$backend back end"
	done
}

threads() {
	need exact
	for backend in $(backends); do
		exits 0 env RAWPMU_BACKEND="$backend" "$old/threads"
		holds "n[1] >= 2e6 && n[4] >= 8e6 && n[4] < 8.001e6 && n[5] >= 2e7 && n[5] < 2.1e7"
	done
}

wrapper() {
	need exact
	exits 0 "$old/access" 4
	holds "count == 2 && n[1] > 3 && n[1] < 10"
}

# The examples count themselves, so what is counted here is the shell's loop.
command_counts_as_todays() {
	need exact
	for backend in $(backends); do
		output=$(for command in rawpmu "$old/rawpmu" "$old/rawpmu-static"; do
			# shellcheck disable=SC2016 # for the inner shell
			"$command" stat --strict --backend "$backend" -e instructions:u -x ' ' -o - \
				sh -c 'for i in $(seq 500); do :; done'
		done)
		equal "$(echo "$output" | grep -c ' exact ')" 3
		holds "n[1] > 1e5 && n[2] > n[1] * 0.99 && n[2] < n[1] * 1.01"
		holds "n[3] > n[1] * 0.99 && n[3] < n[1] * 1.01"
	done
}

command_controls_the_module() {
	for command in "$old/rawpmu" "$old/rawpmu-static"; do
		"$command" info --json >"$scratch/info"
		grep -Eq '"access": ?"device"' "$scratch/info"
		exits 0 "$command" doctor
	done
}

# Counts from the release's own library, against today's.
results_compare_both_ways() {
	need exact
	"$old/rawpmu-static" stat -r 3 -e instructions:u --json -o "$scratch/old.json" /bin/true
	rawpmu stat -r 3 -e instructions:u --json -o "$scratch/new.json" /bin/true
	rawpmu compare "$scratch/old.json" "$scratch/new.json"
	"$old/rawpmu-static" compare "$scratch/old.json" "$scratch/new.json"

	rawpmu stat -r 3 -e instructions:u --json -o "$scratch/slow.json" seq 1000 >/dev/null
	exits 1 rawpmu compare "$scratch/old.json" "$scratch/slow.json"
}

check_releases it_gets_todays_library bare harness threads wrapper command_counts_as_todays \
	command_controls_the_module results_compare_both_ways
