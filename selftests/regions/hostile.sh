#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The command survives whatever a program writes into their memory. The sanitizers watch it.
# shellcheck source=rows.sh
. ./rows.sh

json=$scratch/json

survives() {
	rm -f "$json" "$scratch/svg" "$scratch/folded"
	rawpmu regions -e duration_time --json -o "$json" --svg "$scratch/svg" \
		--folded "$scratch/folded" ./scribble "$1" || fail "seed $1"
	jq -e '.regions | type == "array"' "$json"
}

a_loop_ends() {
	survives 0
	jq -e '.regions[0].events[0] | .quality == "partial" and (.reason | test("overwritten"))' "$json"
}

random_writes() {
	for seed in $(seq 40); do
		survives "$seed"
	done
}

check "a loop of trees ends" a_loop_ends
check "random writes" random_writes
finish
