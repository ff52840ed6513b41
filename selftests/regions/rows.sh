# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Runs rawpmu regions, and reads its CSV. No name in these tests has a bar.

# shellcheck source=../common/tap.sh
. ../common/tap.sh

csv=$scratch/csv

record() {
	rawpmu regions -x '|' -o "$csv" "$@"
}

# field COLUMN PATH [EVENT]: of the first such line.
field() {
	awk -F'|' -v column="$1" -v path="$2" -v event="${3:-}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$1 == path && (event == "" || $3 == event) { print $at[column]; found = 1; exit }
		END { if (!found) print "no row " path }' "$csv"
}

paths() {
	awk -F'|' 'NR > 1 && !seen[$1]++ { print $1 }' "$csv" | LC_ALL=C sort | tr '\n' ' '
}

# row PATH CALLS QUALITY
row() {
	equal "$1 $(field calls "$1") $(field quality "$1")" "$*"
}

# near COLUMN PATH WANTED [EVENT]: to within 0.1%.
near() {
	got=$(field "$1" "$2" "${4:-}")
	awk -v got="$got" -v wanted="$3" 'BEGIN {
		exit !(got ~ /^[0-9]+$/ && got >= wanted * 0.999 && got <= wanted * 1.001) }' ||
		fail "$1 of $2 is $got, not $3: $(cat "$csv")"
}
