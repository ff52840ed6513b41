#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# bench, leak and a Google Benchmark suite, where instructions are counted exactly.
. ../common/tap.sh

if has x86; then
	three='add rax, rbx; mov rcx, [rdi]; mov [r14], rcx'
	three_bytes='\110\001\330\220\220'
	countdown='1: dec rbx; jnz 1b'
	set_count='mov ebx, 10'
	clobber='.irp r, rax,rbx,rcx,rdx,rsi,rdi,rbp,r8,r9,r10,r11,r12,r13,r14,r15; mov \r, -1; .endr
		mov [rsp], rax; std; fld1; push 0; ldmxcsr [rsp]; pop rax'
	clobbers=21
	pattern='branch*s'
elif has arm64 no-compat; then
	three='add x4, x4, x5; ldr x6, [x0]; str x6, [x3]'
	three_bytes='\204\000\005\213\037\040\003\325\037\040\003\325'
	countdown='1: subs x19, x19, 1; b.ne 1b'
	set_count='ldr x19, =10'
	clobber=".irp n, $(seq -s, 0 30); mov x\\n, -1; .endr
		str x0, [sp]; fmov d8, x0; msr tpidr_el0, x0; msr fpcr, x0"
	clobbers=35
	pattern='INST_RET*'
else
	three='add r4, r4, r5; ldr r6, [r0]; str r6, [r3]'
	three_bytes='\005\100\204\340\000\000\240\341\000\000\240\341'
	countdown='1: subs r4, r4, #1; bne 1b'
	set_count='ldr r4, =0x1234567; and r4, r4, #0; add r4, r4, #10'
	clobber=".irp n, $(seq -s, 0 12), 14; mvn r\\n, #0; .endr
		str r0, [sp]; vmov d8, r0, r1; vmsr fpscr, r0"
	clobbers=17
	pattern='INST_RET*'
fi

# counts BACKEND OPTION...: each row's median, least and quality
counts() {
	rawpmu bench -x, -n 20 --backend "$@" >"$scratch/csv"
	awk -F, 'NR > 1 { printf "%s%s %s %s", (NR > 2 ? ", " : ""), $1, $8, $6 }' "$scratch/csv"
}

need_backend() {
	need pmu exact
	[ "$1" = direct ] || need perf
}

three_instructions_measure_3() {
	need_backend "$1"
	equal "$(counts "$1" -e instructions --asm "$three")" "3 3 exact"
	equal "$(counts "$1" -e instructions --asm "$three" --unroll 1)" "3 3 exact"
	# shellcheck disable=SC2059
	printf "$three_bytes" >"$scratch/code"
	equal "$(counts "$1" -e instructions --code "$scratch/code" --init "$scratch/code")" "3 3 exact"
	equal "$(counts "$1" -e instructions subject.so:three)" "3 3 exact"
}

in_thumb_too() {
	need_backend direct
	need arm no-arm64
	equal "$(counts direct -e instructions --thumb --asm "$three" --unroll 7)" "3 3 exact"
	equal "$(counts direct -e instructions --thumb --init "$set_count" --asm "$countdown" \
		--unroll 1)" "20 20 exact"
	exits 1 rawpmu bench --asm ".thumb; $three"
	contains "$output" "give --thumb"
	exits 1 rawpmu bench --asm 'ldr r0, =0x1234567'
	contains "$output" "load it in --init"
}

set_up_and_saving_are_not_counted() {
	need_backend direct
	equal "$(counts direct -e instructions --init "$set_count" --asm "$countdown" --unroll 1)" \
		"20 20 exact"
	equal "$(counts direct -e instructions --asm "$clobber" --unroll 1)" \
		"$clobbers $clobbers exact"
	equal "$(counts direct -e instructions --init set_turns subject.so:turn)" "1001 1001 exact"
}

what_does_not_fit_is_rerun() {
	need_backend "$1"
	many=$(yes instructions | head -n 19 | tr '\n' ,)
	rawpmu bench -j -n 20 --backend "$1" -e "$many$pattern:u" --asm "$three" >"$scratch/json"
	[ "$(grep -c '"per_operation": 3,' "$scratch/json")" -ge 19 ] || fail "$(cat "$scratch/json")"
	grep -q '"passes": \([2-9]\|1[0-9]\),' "$scratch/json"
	grep -qi '"name": "\(inst_retired\|branch-misses\):u"' "$scratch/json"
	! grep '"quality"' "$scratch/json" | grep -v exact || fail "$(cat "$scratch/json")"
}

every_event_of_the_core() {
	need_backend direct
	rawpmu bench -x, -n 3 -e '*' --asm "$three" >"$scratch/csv" 2>/dev/null
	grep -q '^3,,instructions,' "$scratch/csv"
	! grep -q ',scaled,' "$scratch/csv" || fail "$(cat "$scratch/csv")"
}

a_crash_names_its_signal() {
	exits 1 rawpmu bench --asm '.long 0xffffffff'
	contains "$output" "killed by SIGILL"
}

an_early_exit_is_found() {
	need_backend "$1"
	exits 1 rawpmu leak --backend "$1" -e instructions -n 1000 subject.so
	contains "$output" "instructions: leak: the least counts are"
	for SUBJECT in all vary; do
		export SUBJECT
		exits 0 rawpmu leak --backend "$1" -e instructions,cycles -n 1000 subject.so
		contains "$output" "instructions: no leak seen in 1000 calls"
	done
}

the_default_events_are_those_of_the_core() {
	need exact
	SUBJECT=all exits 0 rawpmu leak -n 1000 subject.so
	contains "$output" "instructions: no leak seen"
}

loads_and_branches_are_exact_events() {
	need model intel
	exits 1 rawpmu leak -j -e branches,L1-dcache-loads,r82d0,cycles -n 200 subject.so
	equal "$(echo "$output" | grep -o '"verdict": "[a-z-]*", "exact": [a-z]*' | tr -d '"' | xargs)" \
		"$(printf 'verdict: %s, exact: %s\n' leak true leak true no-leak-seen true leak false | xargs)"
}

# A turn is two instructions. The loop and the pauses add a few of their own.
a_suite_gets_its_counters() {
	need_backend "$1"
	export RAWPMU_BACKEND="$1" RAWPMU_EVENTS=instructions,node-prefetches
	rows=4
	# Where a whole CPU is counted, the second thread would get into the counts.
	has follows || { export BENCHMARK_FILTER=-threads && rows=3; }
	./suite --benchmark_out="$scratch/old" >"$scratch/output" 2>&1
	output=$(cat "$scratch/output")
	contains "$output" "rawpmu: left out: node-prefetches"
	awk '/"instructions"/ { print $2 + 0 }' "$scratch/old" >"$scratch/counts"
	equal "$(awk '$1 >= 2000 && $1 < 2060' "$scratch/counts" | wc -l)" "$rows" || fail "$output"
	TURNS=1050 ./suite --benchmark_out="$scratch/new"
	exits 1 rawpmu compare -e instructions "$scratch/old" "$scratch/new"
	exits 0 rawpmu compare -e instructions "$scratch/old" "$scratch/old"
}

without_counters_it_says_what_it_measures() {
	need no-pmu
	exits 0 rawpmu bench -n 5 --asm "$three"
	contains "$output" "measuring duration_time and not cycles"
	exits 1 rawpmu bench -n 5 -e cycles --asm "$three"
	exits 3 rawpmu leak -e instructions subject.so
	contains "$output" "instructions: cannot tell"
}

for backend in perf direct; do
	[ $backend = perf ] || insmod "$RAWPMU_MODULES/rawpmu.ko"
	for case in three_instructions_measure_3 what_does_not_fit_is_rerun an_early_exit_is_found \
		a_suite_gets_its_counters; do
		check "$case, $backend" $case $backend
	done
done
for case in in_thumb_too set_up_and_saving_are_not_counted every_event_of_the_core \
	the_default_events_are_those_of_the_core a_crash_names_its_signal loads_and_branches_are_exact_events \
	without_counters_it_says_what_it_measures; do
	check $case $case
done
finish
