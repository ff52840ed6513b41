# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Runs rawpmu stat in a guest, and reads its CSV.

# shellcheck source=../common/tap.sh
. ../common/tap.sh

csv=$scratch/csv
chmod 777 "$scratch"
insmod "$RAWPMU_MODULES/rawpmu.ko"

# A 32-bit stat on a 64-bit kernel has nothing of its own to test.
use() {
	if [ "$1" = direct ]; then
		need exact no-compat follows
	else
		need exact no-compat perf
	fi
	export RAWPMU_BACKEND="$1"
}

count() {
	rawpmu stat -x, -o "$csv" "$@"
}

# field NUMBER [LINE]
field() {
	awk -F, -v field="$1" -v line="${2:-1}" 'NR == line { print $field }' "$csv"
}

sum_of_intervals() {
	awk -F, '{ sum += $2 } END { print sum }' "$csv"
}

# between GOT LEAST MOST
between() {
	[ "$1" -ge "$2" ] && [ "$1" -le "$3" ] && return
	fail "$1 is not from $2 to $3: $(cat "$csv")"
}

# Waits until stat has printed its first interval, so that it is counting.
await_counting() {
	until [ -s "$csv" ]; do usleep 20000; done
}
