#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# What a region and an instrumented call cost, beside PAPI and uftrace.
set -e

one=instructions:uk
user_access=/proc/sys/kernel/perf_user_access
scratch=$(mktemp -d)

# show WHAT COMMAND...: the command's last line is the cost.
show() {
	what=$1
	shift
	cost=$("$@" 2>/dev/null | tail -n1)
	case $cost in
	"" | *[!0-9]*) cost=- ;;
	esac
	printf '  %-50s %8s\n' "$what" "$cost"
}

# ours BACKEND EVENTS MODE
ours() {
	cost=$(rawpmu regions -x, -o "$scratch/csv" --backend "$1" -e "$2" ./marked "$3")
	! grep -q exact "$scratch/csv" || echo "$cost"
}

show_ours() {
	show "region, 1 event, $1" ours "$1" $one regions
	show "region, 4 events, $1" ours "$1" $one,$one,$one,$one regions
	show "region named by text, 1 event, $1" ours "$1" $one text
	show "instrumented call, 1 event, $1" ours "$1" $one calls
}

papi() {
	cost=$(PAPI_EVENTS=perf::INSTRUCTIONS PAPI_OUTPUT_DIRECTORY=$scratch ./marked-papi regions)
	! grep -rq perf::INSTRUCTIONS "$scratch/papi_hl_output" || echo "$cost"
}

# Its libraries are in the folder of the guest's tools.
trace() {
	timeout -s KILL 60 uftrace record -d "$scratch/trace" --no-libcall \
		--libmcount-path="$(dirname "$(command -v uftrace)")" "$@" ./marked calls
}

if [ -e $user_access ]; then
	trap 'echo "$found" >$user_access' EXIT
	found=$(cat $user_access)
	echo 1 >$user_access
fi

echo "Nanoseconds, which in a guest are instructions:"
show "region, nobody counting" ./marked regions
show_ours perf
show "PAPI_hl_region_begin and _end, 1 event" papi
show "uftrace, time alone" trace
show "uftrace, with cycles and instructions" trace -T instrumented@read=pmu-cycle
insmod "$RAWPMU_MODULES/rawpmu.ko"
show_ours direct
rmmod rawpmu
rm -r "$scratch"
