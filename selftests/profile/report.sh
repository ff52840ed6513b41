# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What the tests of profiles share. Each keeps "NAME SHARE" lines in two files, and compares them.

# shellcheck source=../common/tap.sh
. ../common/tap.sh

report=$scratch/report
folded=$scratch/folded
got=$scratch/got
wanted=$scratch/wanted

# agree POINTS: every share that is wanted was found, to within that.
agree() {
	[ -s "$wanted" ] || fail "nothing is wanted"
	awk -v points="$1" 'FILENAME == ARGV[1] { got[$1] += $2; next }
		{ print $1, "wanted", $2, "got", got[$1] + 0 }
		got[$1] < $2 - points || got[$1] > $2 + points { bad = 1 }
		END { exit bad }' "$got" "$wanted"
}

want() {
	printf '%s %s\n' "$@" >"$wanted"
}

# From a table of "addr --by buffer".
read_buffers() {
	awk '$1 ~ /%$/ && $4 ~ /^0x/ { print $7, $1 + 0 }' "$report" | tr -d : >"$got"
}

without_address() {
	sed -n 's/^ *\([0-9]*\)\.[0-9]% of the timer.s samples gave no address/\1/p' "$report"
}

# buffers_have_their_shares POINTS PROGRAM ARGUMENT...
buffers_have_their_shares() {
	points=$1
	shift
	rawpmu addr --source timer --by buffer -o "$report" -- "$@" >"$wanted"
	cat "$report"
	read_buffers
	agree "$points"
	[ "$(without_address)" -lt 10 ]
}

# From folded stacks: each from main() on.
read_stacks() {
	awk '{ weight[$1] += $2; total += $2 }
		END { for (stack in weight) print stack, 100 * weight[stack] / total }' "$folded" |
		sed 's/^.*;main;/main;/' >"$got"
}

want_the_stacks_of_calls() {
	want 'main;outer;heavy' 50 'main;outer;inner;light' 30 'main;light' 20
}
