#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Programs that were written for LIKWID or PAPI: ours, and their own from Debian's sources.
# shellcheck source=rows.sh
. ./rows.sh

export OMP_NUM_THREADS=2

theirs() {
	plain/rawpmu regions -e page-faults -x '|' -o "$csv" "theirs/$1" 100000 >"$scratch/out"
}

totals_and_time() {
	equal "$(./likwid)" "0 0 0 0"
	got=$(record -e duration_time ./likwid)
	row compute 5 exact
	equal "$got" "5 1 $(field total compute) $(field total compute)"
	# Five calls sleep for 20 ms each.
	got=$(record -e task-clock ./likwid)
	[ "${got##* }" -ge 100000000 ] || fail "$got"
}

a_reset_loses_no_interval() {
	got=$(record -e page-faults -I 30 ./likwid)
	equal "${got%% *} $(awk -F'|' '/^compute/ { calls += $2 } END { print calls }' "$csv")" "5 8"
}

# It sleeps for 2 seconds in each of 10 turns. The first will do.
likwids_example() {
	exits 124 timeout 3 plain/rawpmu regions -e page-faults -x '|' -o "$csv" \
		stdbuf -oL theirs/C-markerAPI
	equal "$(field calls example)" 2
	contains "$output" "total measurement time is 2."
}

likwids_tests() {
	for test in serial testmarker-cnt testmarker-omp; do
		theirs "$test"
		equal "$test $(awk -F'|' 'NR > 1 && $2 > 0 { print $11 }' "$csv" | sort -u)" "$test exact"
	done
}

papis_examples() {
	record -e page-faults ./papi
	row computation 1 exact
	theirs high_level
	equal "$(paths)" "computation_add computation_mult "
	for test in serial_hl:4 pthread_hl:8 omp_hl:4; do
		theirs "${test%:*}"
		equal "$(cat "$scratch/out")" PASSED
		row do_flops "${test#*:}" exact
	done
}

for case in totals_and_time a_reset_loses_no_interval likwids_example likwids_tests papis_examples; do
	check "$case" "$case"
done
finish
