# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Runs one command line through perf stat and rawpmu stat, and compares their CSV.

# shellcheck source=../common/tap.sh
. ../common/tap.sh

export LC_ALL=C
ours=$scratch/ours theirs=$scratch/theirs

both() {
	perf stat -x, -o "$theirs" "$@"
	rawpmu stat -x, -o "$ours" "$@"
}

# fields FILE LIST: those fields of each row that has them, on one line.
fields() {
	grep '^[^#,]' "$1" | cut -d, -f"$2" | tr -d ' ' | xargs
}

# same_fields LIST
same_fields() {
	[ -n "$(fields "$theirs" "$1")" ]
	equal "$(fields "$ours" "$1")" "$(fields "$theirs" "$1")"
}

# agree LEAST MOST: the first count lies there, by both.
agree() {
	for file in "$theirs" "$ours"; do
		count=$(fields "$file" 1 | cut -d' ' -f1)
		[ "$count" -ge "$1" ] && [ "$count" -le "$2" ] && continue
		fail "$count is not from $1 to $2, in $file"
	done
}

# Only the middle part is counted.
control() {
	rm -f "$scratch/commands" "$scratch/answers"
	mkfifo "$scratch/commands" "$scratch/answers"
	exec 8<>"$scratch/commands" 9<>"$scratch/answers"
	both -D -1 --control "$1" -e "${2:-page-faults}" ./touch 3000 enable 1000 disable 2000
}
