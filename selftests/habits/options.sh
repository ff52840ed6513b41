#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Each option of perf stat does what it does there.
. ./beside.sh

REFUSED='cgroup|bpf|iostat|smi-cost'

# With a value that is none, an option may fail, but not as unknown.
every_option_is_known() {
	perf stat -h 2>&1 | grep -oE '^ +(-[a-zA-Z], )?--[a-z-]+' | tr -d , >"$scratch/options"
	[ "$(wc -l <"$scratch/options")" -gt 50 ]
	while read -r spellings; do
		for option in $spellings; do
			status=0
			said=$(rawpmu stat "$option" --help --help 2>&1 </dev/null) || status=$?
			if [ "$status" -gt 2 ] || [ -z "$said" ]; then
				fail "$option: status $status: $said"
			fi
			if echo "$spellings" | grep -Eq "$REFUSED"; then
				contains "$said" "${spellings##* }"
				contains "$said" "is not supported"
			elif echo "$said" | grep -Eq 'invalid option|unrecognized|ambiguous|not supported'; then
				fail "$option: $said"
			fi
		done
	done <"$scratch/options"
	exits 2 rawpmu stat report
	contains "$output" "'stat report' is not supported"
}

children() {
	both -e page-faults ./touch 1000 fork 2000
	agree 3000 3200
	both -i -e page-faults ./touch 1000 fork 2000
	agree 1000 1100
}

modes() {
	[ "$(id -u)" = 0 ] || need privileged
	both --all-user -e page-faults ./touch 1000
	agree 1000 1100
	both --all-kernel -e page-faults ./touch 1000
	agree 0 20
}

groups_and_flags_that_change_no_count() {
	for option in -g --no-big-num --scale --no-scale --no-merge --hybrid-merge \
		--metric-no-group --metric-no-merge; do
		both "$option" -e page-faults:u,minor-faults:u ./touch 1000
		agree 1000 1100
		same_fields 3
	done
}

digits_are_grouped() {
	localedef -i de_DE -f ISO-8859-1 "$scratch/de_DE"
	for tool in perf rawpmu; do
		set -- env LOCPATH="$scratch" LC_ALL=de_DE "$tool" stat -e faults:u
		"$@" ./touch 1000 2>&1 | grep -E '^ +1\.0[0-9]{2} +faults'
		"$@" -B ./touch 1000 2>&1 | grep -E '^ +1\.0[0-9]{2} +faults'
		"$@" --no-big-num ./touch 1000 2>&1 | grep -E '^ +10[0-9]{2} +faults'
		"$@" -x';' ./touch 1000 2>&1 | grep -E '^10[0-9]{2};'
	done
}

# The call is made to fail, which spares the machine's disks. LeakSanitizer cannot be traced.
each_run_syncs() {
	for tool in perf rawpmu; do
		ASAN_OPTIONS=detect_leaks=0 strace -o "$scratch/calls" -e trace=sync \
			-e inject=sync:error=EIO "$tool" stat -o "$ours" -S -r 3 -e faults:u true
		equal "$(grep -c '^sync(' "$scratch/calls")" 3
	done
}

details() {
	for option in -d -dd -ddd; do
		both "$option" -e faults true
		# perf puts the ratios beside the events, and not in rows.
		sed -i '/-ratio,/d' "$ours"
		equal "$(fields "$ours" 3 | sed 's/:u//g')" "$(fields "$theirs" 3 | sed 's/:u//g')"
	done
}

times_alone() {
	exits 0 rawpmu stat -n sleep 0.05
	contains "$output" duration_time
	[ "${output#*page-faults}" = "$output" ]
	both -e duration_time,user_time,system_time ./touch 20000
	same_fields 2
	agree 1000000 10000000000
}

control_by_descriptor() {
	control fd:8,9
	agree 1000 1020
}

control_by_fifo() {
	control "fifo:$scratch/commands,$scratch/answers"
	agree 1000 1020
}

timeout_ends_the_command() {
	both --timeout 200 -e duration_time sleep 60
	agree 190000000 20000000000
}

intervals() {
	both -I 100 --interval-count 2 -e page-faults:u sleep 0.8
	same_fields 4
	equal "$(fields "$ours" 4)" "page-faults:u page-faults:u"
	both -I 10000 --summary -e page-faults:u ./touch 1000
	equal "$(fields "$ours" 1 | cut -d' ' -f2) $(fields "$theirs" 1 | cut -d' ' -f2)" "summary summary"
	both -I 10000 --summary --no-csv-summary -e page-faults:u ./touch 1000
	equal "$(tail -n 1 "$ours" | cut -d, -f3)" "$(tail -n 1 "$theirs" | cut -d, -f3)"
	for tool in perf rawpmu; do
		exits 0 "$tool" stat -I 100 --interval-clear -e faults sleep 0.25
		contains "$output" "$(printf '\033[H\033[2J')"
	done
}

hooks_and_repeats() {
	for tool in perf rawpmu; do
		"$tool" stat -o "$ours" -r 2 --pre "echo pre" --post "echo post" echo run >"$scratch/$tool"
		exits 0 "$tool" stat -r 3 --table -n true
		equal "$(echo "$output" | grep -cE '^ +[0-9.]+ \([-+][0-9.]+\)')" 3
	done
	equal "$(xargs <"$scratch/rawpmu")" "$(xargs <"$scratch/perf")"
}

repeats_until_a_signal() {
	: >"$scratch/runs"
	rawpmu stat -r 0 -x, -o "$ours" -e faults:u --post "echo >>$scratch/runs" true &
	while [ "$(wc -l <"$scratch/runs")" -lt 150 ]; do
		kill -0 $!
		sleep 0.05
	done
	kill $!
	wait $! || true
	[ "$(grep -c faults:u "$ours")" -ge 150 ]
}

where_the_output_goes() {
	for tool in perf rawpmu; do
		exits 0 "$tool" stat --quiet -e faults true
		equal "$output" ""
		"$tool" stat -x, --log-fd 5 -e faults:u true 5>"$scratch/log"
		"$tool" stat -x, --log-fd 5 --append -e cs:u true 5>>"$scratch/log"
		equal "$(fields "$scratch/log" 3)" "faults:u cs:u"
	done
}

places() {
	[ "$(id -u)" = 0 ] || need privileged
	for option in --per-core --per-die --per-socket --per-node; do
		both -a "$option" -e cs true
		same_fields 1,2,5
	done
	both -a -A -e cs true
	same_fields 1,4
	both -a -A -e software/config=3,percore=1/ true
	same_fields 1
	both -a -A --percore-show-thread -e software/config=3,percore=1/ true
	same_fields 1
}

threads_by_name() {
	sleep 30 &
	sleep 0.1
	both --per-thread -p $! -e faults:u sleep 0.01
	kill $!
	same_fields 1
}

only_metrics() {
	rawpmu stat -x, -o "$ours" --metric-only -M 'twice=2 * faults' ./touch 1000
	contains "$(head -n 1 "$ours")" twice
	[ "$(tail -n 1 "$ours" | cut -d, -f1)" -ge 2000 ]
}

check every_option_is_known every_option_is_known
for case in children modes groups_and_flags_that_change_no_count digits_are_grouped each_run_syncs \
	details times_alone control_by_descriptor control_by_fifo timeout_ends_the_command intervals \
	hooks_and_repeats repeats_until_a_signal where_the_output_goes places threads_by_name \
	only_metrics; do
	if has perf-events; then check $case $case; else check $case need perf-events; fi
done
finish
