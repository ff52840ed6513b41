#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Which rows there are and which are marked, whatever the program does. It needs no counters.
# shellcheck source=rows.sh
. ./rows.sh

count() {
	record -e page-faults -- "$@"
}

alone() {
	exits 0 ./subject nested
	equal "$output" ""
	exits 0 env RAWPMU_REGIONS="1:$csv" ./subject keeps_errno
}

errno_is_kept() {
	count ./subject keeps_errno
}

stray_end() {
	exits 0 count ./subject stray_end
	contains "$output" "without having begun"
	row "outer;stray" 0 partial
	row "outer;good" 1 exact
	row outer 1 exact
}

jump() {
	exits 0 count ./subject jump
	contains "$output" longjmp
	row "outer;jumped" 1 partial
	# It may have come after the jump, and so may some of the outer one's own work.
	row "outer;jumped;finished" 1 partial
	row outer 1 partial
	row after 1 exact
}

jump_from_the_depths() {
	count ./subject jump_from_the_depths
	row "outer;r" 1 partial
	row after 1 exact
}

thread_exit() {
	exits 0 count ./subject thread_exit
	contains "$output" "thread exited"
	row left 1 partial
	row "left;finished" 1 partial
	row after 1 exact
}

dies() {
	exits $((128 + $1)) count ./subject dies "$1"
	row finished 1 exact
	row open 0 partial
	row "open;inside" 1 partial
	contains "$output" "cut short: the command was ended by SIG"
}

children() {
	count sh -c './subject children; ./subject once'
	equal "$(paths)" "cloned forked once parent "
	row parent 1 exact
	row once 2 exact
}

too_deep() {
	count ./subject recursion 5000
	equal "$(wc -l <"$csv")" $((1 + 256 + 1 + 1))
	equal "$(grep -c ';\[pooled: deeper than the limit of 256\]|1|.*exact' "$csv")" 1
	equal "$(grep -c partial "$csv" || true)" 0
}

too_many_paths() {
	count ./subject many_names 70000
	row "[pooled: past the limit of 65536 paths]" $((70000 - 65536)) exact
	row n65535 1 exact
}

signals() {
	calls=$(count ./subject signals)
	equal "$(field calls busy)" "$calls"
	# The handler's 500 calls are all there, or its rows are marked.
	awk -F'|' '/handler/ { calls += $2; if ($11 == "exact") exact = 1 }
		END { exit calls < 500 && exact }' "$csv" || fail "$(cat "$csv")"
}

functions() {
	count ./calls tree
	equal "$(paths)" "main main;tree main;tree;branch main;tree;branch;inlined main;tree;branch;leaf main;tree;leaf "
	record -e duration_time --exclude 'br*' --exclude inlined ./calls tree
	equal "$(paths)" "main main;tree main;tree;leaf "
	row "main;tree;leaf" 41 exact
	record -e duration_time --depth 2 ./calls tree
	equal "$(paths)" "main main;tree "
	equal "$(field self "main;tree")" "$(field total "main;tree")"
	record -e duration_time --no-functions ./calls marked
	equal "$(paths)" "stage "
}

functions_left_by_a_jump() {
	count ./calls jumps
	row "main;jumps;doomed" 1000 partial
	row "main;jumps;doomed;jumper" 1000 partial
	row "main;jumps;doomed;leaf" 1000 exact
	row "main;jumps;branch" 1 exact
	row "main;jumps" 1 partial
	row main 1 exact
	count ./calls descend
	row "main;descend" 1 partial
	row "main;descend;descend;descend;descend" 1 partial
	count ./calls quits
	row "main;quits" 1 partial
	row "main;quits;leaf" 1 exact
}

takes_turns() {
	exits 0 count ./subject takes_turns
	contains "$output" "not by a recursion"
	row request 1 partial
	row "request;request" 1 partial
	count ./subject recursion 3
	row "r;r;r" 1 exact
}

# A template's name starts with its return type, and one that the library has is at its stub.
library_calls() {
	plain/rawpmu regions -e page-faults -x '|' -o "$csv" ./non-pie
	contains "$(paths)" ";std::__cxx11::basic_string"
	contains "$(paths)" ";void std::"
	equal "$(grep -c '+0x' "$csv" || true)" 0
	plain/rawpmu regions -e page-faults -x '|' -o "$csv" --exclude 'std::*' ./non-pie
	equal "$(grep -cE ';([^;(]* )?std::[^ ;]*\(' "$csv" || true)" 0
	contains "$(paths)" " text<int>(int)"
}

stripped() {
	strip -o "$scratch/a b" calls
	count "$scratch/a b" tree
	contains "$(paths)" ";a b+0x"
}

exceptions() {
	count ./guards
	row "main;shapes::circle<int>::draw(int) const;guarded" 1 exact
	row "main;unguarded();bare" 1 partial
	row "main;named" 1 exact
	row main 1 exact
	record -e duration_time --exclude 'shapes::*' --exclude unguarded ./guards
	equal "$(paths)" "main main;bare main;guarded main;named "
}

empty() {
	rm "$csv"
	exits 0 count ./static
	contains "$output" "a static program"
	echo kept >"$csv"
	exits 1 count true
	contains "$output" "-finstrument-functions"
	equal "$(cat "$csv")" kept
}

moved_installation() {
	mkdir "$scratch/a b:c"
	cp plain/* "$scratch/a b:c"
	"$scratch/a b:c/rawpmu" regions -x '|' -o "$csv" -e duration_time ./calls tree
	row main 1 exact
}

# The greater of the command's and the program's. The shared pages are in both.
peak_kib() {
	/usr/bin/time -o "$scratch/peak" -f %M \
		plain/rawpmu regions -e page-faults -x '|' -o "$csv" ./plain-subject crowd "$1"
	cat "$scratch/peak"
}

memory_follows_paths() {
	few=$(peak_kib 1)
	many=$(peak_kib 20)
	equal "$(wc -l <"$csv")" 10001
	row "stage 999;c3" 160 exact
	echo "$few KiB, then $many"
	[ "$many" -lt 32768 ]
	[ "$many" -lt $((few + 4096)) ]
}

for case in alone errno_is_kept stray_end jump jump_from_the_depths thread_exit children too_deep \
	too_many_paths signals functions functions_left_by_a_jump stripped exceptions empty \
	moved_installation library_calls takes_turns memory_follows_paths; do
	check "$case" "$case"
done
check "a crash" dies 11
check "a kill" dies 9
finish
