#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Those of perf stat's options that need counters, tracepoints or a hybrid CPU.
. ./beside.sh

insmod "$RAWPMU_MODULES/rawpmu.ko"

# as_perf BACKEND CASE: the counts of the case agree within 2%, or within $slack.
as_perf() {
	need exact perf no-compat no-hybrid
	export RAWPMU_BACKEND="$1"
	"$2"
	count=$(fields "$theirs" 1 | cut -d' ' -f1)
	: "${slack:=$((count / 50))}"
	agree $((count - slack)) $((count + slack))
}

# The program runs on for a moment after it has sent a command.
controlled() {
	slack=1500
	control fd:8,9 instructions:u
	agree 3000 20000
}

without_children() {
	both -i -e instructions:u ./touch 100 fork 5000
}

in_user_mode() {
	both --all-user -g -e instructions,cycles/period=100000/ ./touch 100
	same_fields 3
}

tracepoints() {
	need tracepoints perf no-compat
	[ -d /sys/kernel/tracing/events ] || mount -t tracefs none /sys/kernel/tracing
	both -e 'sched:sched_process_e*' ./touch fork 1
	equal "$(fields "$ours" 1,3 | xargs -n 1 | sort)" "$(fields "$theirs" 1,3 | xargs -n 1 | sort)"
	both -e sched:sched_process_exec --filter 'filename == "./touch"' sh -c './touch; env ./touch'
	agree 2 2
	exits 1 rawpmu stat -e sched:sched_process_exec --filter 'nothing == 1' true
	contains "$output" "nothing == 1"
}

types_of_core() {
	need x86 hybrid perf
	both --cputype atom -e instructions:u taskset -c 1 ./touch 100
	contains "$(fields "$ours" 3)" cpu_atom/instructions
	equal "$(fields "$ours" 3 | wc -w)" "$(fields "$theirs" 3 | wc -w)"
	both --no-merge -e instructions:u ./touch 100
	equal "$(fields "$ours" 3 | wc -w)" "$(fields "$theirs" 3 | wc -w)"
}

# No guest has TSX, and perf refuses too.
transactions() {
	need perf no-compat no-hybrid
	exits 1 rawpmu stat -T true
	contains "$output" TSX
}

for backend in direct perf; do
	for case in controlled without_children in_user_mode; do
		check $backend.$case as_perf $backend $case
	done
done
for case in tracepoints types_of_core transactions; do
	check $case $case
done
finish
