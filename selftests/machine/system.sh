#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What other topics rely on: perf itself, the NMI watchdog, hotplug and suspend.
. ../common/tap.sh

instructions() {
	perf stat -x, -e instructions:u true 2>&1 | sed -n 's/^\([0-9]*\),.*/\1/p' | head -n 1
}

perf_counts() {
	need perf exact
	[ "$(instructions)" -gt 1000 ]
}

watchdog_takes_a_counter() {
	need watchdog emulated
	echo 1 >/proc/sys/kernel/nmi_watchdog
	equal "$(cat /proc/sys/kernel/nmi_watchdog)" 1
	contains "$(dmesg)" "NMI watchdog"
	echo 0 >/proc/sys/kernel/nmi_watchdog
}

cpu_returns() {
	need smp emulated
	echo 0 >/sys/devices/system/cpu/cpu1/online
	equal "$(cat /sys/devices/system/cpu/online)" 0
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -c 1 true
}

machine_wakes() {
	need suspend
	"$PWD/../common/suspend"
	contains "$(dmesg)" "Waking up from system sleep state S3"
}

runs_32_bit_programs() {
	need x86 emulated
	exits 4 ./pointer-size-i386
}

check "perf stat counts" perf_counts
check "the NMI watchdog starts" watchdog_takes_a_counter
check "a CPU goes and returns" cpu_returns
check "the machine wakes from suspend" machine_wakes
check "32-bit x86 programs run" runs_32_bit_programs
finish
