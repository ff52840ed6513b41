#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Loading and unloading, and rawpmu info, access and program.
# shellcheck source=../common/tap.sh
. ../common/tap.sh

load() {
	rmmod rawpmu 2>/dev/null || true
	insmod "$RAWPMU_MODULES/rawpmu.ko" "$@"
}

last_log() {
	dmesg | grep ' rawpmu: ' | grep -v taint | tail -n 1
}

registers() {
	cat /sys/module/pmu_meddler/parameters/registers
}

without_module() {
	for command in info access "access all" "program -e cycles"; do
		# shellcheck disable=SC2086
		exits 1 rawpmu $command
		contains "$output" "modprobe rawpmu"
	done
}

logs_one_line() {
	need pmu
	load
	contains "$(last_log)" "access=device; 'rawpmu access all' opens"
	equal "$(stat -c %a /dev/rawpmu)" 600
	equal "$(rawpmu access)" device
	contains "$(rawpmu info)" "holder:  none"
	contains "$(rawpmu info --json)" '"holder": "none"'
}

no_pmu() {
	need no-pmu
	load access=all
	contains "$(last_log)" "no PMU"
	contains "$(rawpmu info)" "no PMU"
	for command in "access all" "program -e cycles"; do
		# shellcheck disable=SC2086
		exits 1 rawpmu $command
		contains "$output" "no PMU"
	done
}

bad_parameter() {
	! load access=everyone || fail "it loaded"
	contains "$(dmesg)" "access must be device, read or all"
}

policy_as_typed() {
	need pmu
	has arm || need tracepoints
	load access=ALL
	equal "$(cat /sys/module/rawpmu/parameters/access)" all
	contains "$(rawpmu access --json ' Device ')" '"access": "device"'
}

armv7_cannot_be_read_only() {
	need armv7
	exits 1 rawpmu access read
	contains "$output" "without allowing writes"
	equal "$(rawpmu access)" device
}

program_names_registers() {
	need pmu no-frozen
	has arm && cycles=31 || cycles=0
	has intel && cycles=$((0x40000001))
	exits 0 rawpmu program --json -e cycles
	contains "$output" '"event": "cycles"'
	contains "$output" "\"register\": $cycles,"
	contains "$output" "rawpmu access all"
	contains "$(rawpmu info)" "holder:  program"
	contains "$(rawpmu info --json)" "\"register\": $cycles,"
	rawpmu program --clear
	contains "$(rawpmu info)" "holder:  none"
}

failure_prints_no_table() {
	need pmu
	rawpmu program -e cycles,no-such-event >"$scratch/table" && fail "it was programmed"
	rawpmu program -C 999 -e cycles >>"$scratch/table" && fail "it was programmed"
	equal "$(cat "$scratch/table")" ""
	contains "$(rawpmu info)" "holder:  none"
}

frozen_counters() {
	need frozen
	contains "$(rawpmu info)" "not counting"
	contains "$(rawpmu info)" "user and kernel mode together"
	exits 1 rawpmu program -e cycles
	contains "$output" "debug-enable"
}

use_everything() {
	has x86 no-tracepoints || rawpmu access all
	has frozen || rawpmu program -e cycles,branch-misses,r77 2>/dev/null ||
		rawpmu program -e cycles,r0
}

puts_everything_back() {
	need pmu
	rmmod rawpmu 2>/dev/null || true
	insmod "$RAWPMU_MODULES/pmu_meddler.ko"
	echo 1 >/sys/module/pmu_meddler/parameters/zap
	has perf || echo 1 >/sys/module/pmu_meddler/parameters/occupy
	found=$(registers)
	load
	equal "$(registers)" "$found"
	use_everything
	[ "$(registers)" != "$found" ] || fail "nothing was changed"
	rawpmu program --clear
	rawpmu access device
	equal "$(registers)" "$found"
	use_everything
	rmmod rawpmu
	equal "$(registers)" "$found"
	echo 1 >/sys/module/pmu_meddler/parameters/zap
}

watchdog_is_paused() {
	need watchdog
	load
	echo 1 >/proc/sys/kernel/nmi_watchdog
	contains "$(rawpmu info)" "holder:  nmi-watchdog"
	exits 1 rawpmu program -e cycles
	contains "$output" "NMI watchdog"
	contains "$output" "--stop-watchdog"
	exits 1 rawpmu program --stop-watchdog -C 999 -e cycles
	equal "$(cat /proc/sys/kernel/nmi_watchdog)" 1
	rawpmu program --stop-watchdog -e cycles
	rawpmu program -e instructions
	rawpmu program -C 0 --clear
	equal "$(cat /proc/sys/kernel/nmi_watchdog)" 0
	rawpmu program --clear
	equal "$(cat /proc/sys/kernel/nmi_watchdog)" 1
	rawpmu info --json | grep -q '"foreign_mask": "0x[1-9]' || fail "the watchdog has no counter"
}

check "without the module, each command gives the cure" without_module
check "a bad parameter is refused" bad_parameter
check "with no PMU it says so" no_pmu
check "loading logs the PMU and the policy" logs_one_line
check "ARMv7 cannot be read-only" armv7_cannot_be_read_only
check "program names each register" program_names_registers
check "a failure prints no table" failure_prints_no_table
check "frozen counters are reported" frozen_counters
check "a policy may be typed in any case" policy_as_typed
check "every register is put back" puts_everything_back
check "the watchdog is paused and resumed" watchdog_is_paused
finish
