# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154 # tap.sh sets $output
#
# Checks what the programs in examples/ print.

# holds CONDITION: over the numbers n[1], n[2]... that start $output's lines about instructions
holds() {
	echo "$output" | sed 's/^thread [0-9]*://' |
		awk '/instructions|events/ && $1 ~ /^[0-9]/ { n[++count] = $1 } END { exit !('"$1"') }' ||
		fail "not $1 in: $output"
}
