#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Profiles of rawpmu_addr.ko's patterns, against the module's own trace of where it went.
. ../common/tap.sh

# profile PATTERN OPTION...: leaves "ADDRESS SAMPLES" lines in rows, and the addresses in trace
profile() {
	need perf-events
	rawpmu addr --csv --trace "$scratch/trace" --workload "$@" >"$scratch/csv"
	awk -F, 'NR > 1 { print $1, $2 }' "$scratch/csv" >"$scratch/rows"
}

# The trace as such lines, in the order of first visits.
visits() {
	awk '!count[$1]++ { order[++n] = $1 }
		END { for (i = 1; i <= n; i++) print order[i], count[order[i]] }' "$scratch/trace"
}

# same_pages PATTERN PAGES OPTION...
same_pages() {
	pattern=$1 pages=$2
	shift 2
	profile "$pattern" --size 200K --count 500 --sort time "$@"
	equal "$(wc -l <"$scratch/trace") $(wc -l <"$scratch/rows")" "500 $pages"
	equal "$(cat "$scratch/rows")" "$(visits)"
}

stride_goes_up() {
	same_pages stride 50
	equal "$(sort "$scratch/rows")" "$(cat "$scratch/rows")"
}

chase_does_not() {
	same_pages chase 50
	[ "$(sort "$scratch/rows")" != "$(cat "$scratch/rows")" ]
}

hot_is_first() {
	profile hot --size 200K --count 500
	equal "$(head -n 1 "$scratch/rows")" "$(head -n 1 "$scratch/trace") 250"
	equal "$(sort "$scratch/rows")" "$(visits | sort)"
}

# More samples than the ring holds.
watched() {
	need watchpoints no-compat
	profile hot --watch hot --count 3001 --ring 16K "$@"
	equal "$(cat "$scratch/rows")" "$(head -n 1 "$scratch/trace") 1501"
}

watched_in_user_memory() {
	need x86
	watched --buffer user
}

fallback_is_labelled() {
	need perf-events
	exits 0 rawpmu addr --workload hot --count 20
	contains "$output" "page-faults (first touches"
	contains "$output" "no precise sampling"
	exits 1 rawpmu addr --workload hot --buffer kernel
	contains "$output" "use --buffer user"
}

a_trace_is_whole_or_as_it_was() {
	need perf-events
	echo kept >"$scratch/trace"
	exits 1 sh -c "ulimit -f 1; exec rawpmu addr --workload hot --trace $scratch/trace"
	contains "$output" "File too large"
	equal "$(cat "$scratch/trace")" kept
}

# fails CAUSE COMMAND...
fails() {
	cause=$1
	shift
	exits 1 "$@"
	contains "$output" "$cause"
}

check "no module" fails "modprobe rawpmu_addr" rawpmu addr --workload hot
insmod "$RAWPMU_MODULES/rawpmu_addr.ko"
check "no privilege" fails "run as root" su nobody -c "$(command -v rawpmu) addr --workload hot"
check "stride" stride_goes_up
check "chase" chase_does_not
check "random, storing" same_pages random 50 --stores --seed 3
check "hot" hot_is_first
check "a watchpoint counts loads of the hot cell" watched
check "and stores" watched --stores
check "and in the caller's buffer" watched_in_user_memory
check "the fallback is labelled" fallback_is_labelled
check "a trace is whole or as it was" a_trace_is_whole_or_as_it_was
finish
