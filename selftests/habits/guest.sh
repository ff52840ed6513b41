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

# sums_to LEAST MOST: by both, the counts add up to that many times $whole.
sums_to() {
	for file in "$theirs" "$ours"; do
		sum=$(($(fields "$file" 1 | tr ' ' +)))
		[ "$sum" -ge $(($1 * whole)) ] && [ "$sum" -le $(($2 * whole)) ] && continue
		fail "$sum is not from $1 to $2 times $whole, in $file"
	done
}

# Twelve events take turns on five counters. One estimate is noisy, so their sum is judged.
unscaled() {
	need exact skylake perf no-compat
	export RAWPMU_BACKEND="$1"
	loop='BEGIN { for (i = 0; i < 15000; i++); }'
	many=$(yes instructions:u | head -n 12 | xargs | tr ' ' ,)
	both -e instructions:u awk "$loop"
	whole=$(fields "$theirs" 1)
	both --no-scale -e "$many" awk "$loop"
	sums_to 2 6
	contains "$(fields "$ours" 6)" partial
	both --no-scale --scale -e "$many" awk "$loop"
	sums_to 8 18
}

# perf brings these two metrics for the model's Skylake, and both have the same two events.
metrics_apart() {
	need skylake perf no-compat
	both -M IPC,CPI true
	equal "$(grep -c ,100.00, "$ours") $(grep -c ,100.00, "$theirs")" "2 2"
	both --metric-no-merge -M IPC,CPI true
	equal "$(grep -c ,100.00, "$ours") $(grep -c ,100.00, "$theirs")" "4 4"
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
transactions_need_tsx() {
	need perf no-compat no-hybrid
	exits 1 rawpmu stat -T true
	contains "$output" TSX
}

# same_ratio OURS FACTOR PERFS: perf rounds, and gives shares in per cent.
same_ratio() {
	awk -F, -v ours="$1" -v factor="$2" -v perfs="$3" '
		$3 == ours { got = $1 * factor }
		$7 == perfs { wanted = $6 }
		END { exit !(wanted && got > wanted - 1 && got < wanted + 1) }' "$ours" "$theirs" ||
		fail "$1 is not perf's $3: $(cat "$ours" "$theirs")"
}

# Other events stand in for TSX's, under their names in sysfs.
transactions() {
	need skylake perf no-compat
	aliases=/sys/bus/event_source/devices/cpu/events
	cp -r "$aliases" "$scratch/aliases"
	echo event=0x3c,umask=1 >"$scratch/aliases/cycles-t"
	echo event=0xc0 >"$scratch/aliases/cycles-ct"
	echo event=0xc4 >"$scratch/aliases/tx-start"
	echo event=0xd0,umask=0x81 >"$scratch/aliases/el-start"
	mount --bind "$scratch/aliases" "$aliases"
	trap 'umount "$aliases"' EXIT
	both -T --all-user ./touch 100
	equal "$(fields "$ours" 3 | cut -d' ' -f1-7)" "$(fields "$theirs" 3)"
	same_ratio transactional-ratio 100 "transactional cycles"
	same_ratio aborted-ratio 100 "aborted cycles"
	same_ratio cycles-per-elision 1 "cycles / elision"
}

for backend in direct perf; do
	for case in controlled without_children in_user_mode; do
		check $backend.$case as_perf $backend $case
	done
	check $backend.unscaled unscaled $backend
done
for case in metrics_apart tracepoints types_of_core transactions_need_tsx transactions; do
	check $case $case
done
finish
