#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# What info, doctor and the log tell the users of programs that read the registers bare.

# shellcheck source=../common/tap.sh
. ../common/tap.sh

load() {
	rmmod rawpmu 2>/dev/null || true
	insmod "$RAWPMU_MODULES/rawpmu.ko" "$@"
}

both_say() {
	contains "$(rawpmu info)" "$1"
	contains "$(rawpmu doctor || true)" "$1"
}

neither_says() {
	case $(rawpmu info && { rawpmu doctor || true; }) in
	*"$1"*) fail "one of them says $1" ;;
	esac
}

fixed_counters() {
	need intel model tracepoints no-hybrid
	line="rawpmu program -e instructions:uk,cycles:uk,ref-cycles:uk"
	load
	neither_says "$line"
	rawpmu access all
	both_say "$line"
	output=$($line)
	for register in 0x40000000 0x40000001 0x40000002; do
		contains "$output" "$register"
	done
	neither_says "$line"
	rawpmu program --clear
}

stopped_counters() {
	need arm pmu no-frozen
	load access=all
	neither_says "stopped the counters"
	[ -e /sys/module/pmu_meddler ] || insmod "$RAWPMU_MODULES/pmu_meddler.ko"
	echo 1 >/sys/module/pmu_meddler/parameters/zap
	contains "$(rawpmu info)" "sudo rawpmu access all"
	both_say "stopped the counters"
	# Opening a set starts them too, as doctor just has.
	echo 1 >/sys/module/pmu_meddler/parameters/zap
	rawpmu access all
	neither_says "stopped the counters"
}

check "Intel's fixed counters need one program line, which info and doctor give" fixed_counters
check "counters that a program left stopped are shown, with the cure" stopped_counters
finish
