#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# compare and report on what Google Benchmark itself writes.
. ../common/tap.sh

old=$scratch/old.json
new=$scratch/new.json

suite() {
	RAWPMU_EVENTS=page-faults RAWPMU_LABEL='x|y' ./suite --benchmark_repetitions=5 \
		--benchmark_out="$old" "$@" >/dev/null 2>&1
}

# The times are made up, since the real ones vary. Each repetition differs by a thousandth.
# shellcheck disable=SC2016
steady() {
	jq --argjson factor "$1" '.benchmarks[] |= ((.real_time, .cpu_time) =
		(if .aggregate_name == "stddev" then 1 else 1000 + (.repetition_index // 2) end) *
		$factor / (if .time_unit == "us" then 1000 else 1 end))' "$old" >"$2"
}

verdicts() {
	rawpmu compare --json "$@" | jq -r '[.events[] | "\(.name) \(.verdict)"] | unique | join(", ")'
}

repetitions_times_and_counters_are_judged() {
	suite "$@"
	steady 1 "$scratch/1"
	steady 1.5 "$new"
	exits 1 rawpmu compare "$scratch/1" "$new"
	equal "$(verdicts "$scratch/1" "$new")" \
		"cpu_time regression, items_per_second not-judged, page-faults same, real_time regression"
	exits 0 rawpmu compare "$new" "$scratch/1"
	equal "$(rawpmu compare --json -e cpu_time "$scratch/1" "$new" |
		jq -c '[.events[] | select(.region | test("paused")) | .region, .old, .new]')" \
		'["paused/iterations:100",1002,1503]'
	jq '.benchmarks[] |= (."page-faults" += if .aggregate_name == "stddev" then 0 else 3 end)' \
		"$scratch/1" >"$new"
	contains "$(verdicts "$scratch/1" "$new")" "page-faults regression"
}

noise_between_repetitions_counts() {
	suite
	steady 1 "$scratch/1"
	jq '.benchmarks[] |= (.cpu_time *= if .repetition_index == 0 then 2 else 1 end)' \
		"$scratch/1" >"$new"
	exits 3 rawpmu compare -e cpu_time "$scratch/1" "$new"
	contains "$output" "noise may explain"
}

errors_and_gaps_are_no_pass() {
	suite
	jq '.benchmarks[0] += { error_occurred: true, error_message: "oops" }' "$old" >"$new"
	exits 3 rawpmu compare "$old" "$new"
	contains "$output" "ended by an error in NEW"
	jq 'del(.benchmarks[]."page-faults")' "$old" >"$new"
	exits 3 rawpmu compare "$old" "$new"
	jq '.context.rawpmu_core = "other"' "$old" >"$new"
	exits 3 rawpmu compare "$old" "$new"
	jq '.context = {}' "$old" >"$new"
	exits 0 rawpmu compare "$old" "$new"
	for change in '.benchmarks = []' '.benchmarks = [1]' '.benchmarks[0].time_unit = "h"' \
		'.benchmarks[0].cpu_time = "1,5"'; do
		jq "$change" "$old" >"$new"
		exits 3 rawpmu compare "$old" "$new"
		contains "$output" "$new:1:1: "
	done
}

report_reads_them_too() {
	suite
	exits 0 rawpmu report --markdown "$old"
	contains "$output" '| x\|y |'
	contains "$output" "| compiler | gcc "
	rawpmu report --json -e cpu_time "$old" | python3 -c 'import json, sys
run = json.load(sys.stdin, parse_constant=lambda text: 1 / 0)["results"][0]["benchmarks"][0]
assert "cpu_time" in run and "real_time" not in run'
	rawpmu report --json "$old" | python3 -c 'import json, sys
json.load(sys.stdin, parse_constant=lambda text: 1 / 0)'
}

a_suite_without_counters_keeps_its_times() {
	RAWPMU_EVENTS=no-such-event exits 0 ./suite
	equal "$(echo "$output" | grep -c 'rawpmu: left out')" 1
	contains "$output" "fixture/plain"
}

check "repetitions" repetitions_times_and_counters_are_judged
check "aggregates alone" repetitions_times_and_counters_are_judged \
	--benchmark_report_aggregates_only=true
for case in noise_between_repetitions_counts errors_and_gaps_are_no_pass report_reads_them_too \
	a_suite_without_counters_keeps_its_times; do
	check $case $case
done
finish
