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
	steady 1.6 "$new"
	exits 1 rawpmu compare "$scratch/1" "$new"
	equal "$(verdicts "$scratch/1" "$new")" \
		"cpu_time regression, items_per_second not-judged, page-faults same, real_time regression"
	exits 0 rawpmu compare "$new" "$scratch/1"
	equal "$(rawpmu compare --json -e cpu_time "$scratch/1" "$new" |
		jq -c '[.events[] | select(.region | test("paused")) | .region, .old, .new]')" \
		'["paused/iterations:100",1002,1603.2]'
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
	contains "$output" "may explain this"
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

csv_gives_what_json_does() {
	RAWPMU_EVENTS=page-faults ./suite --benchmark_out="$old" --benchmark_format=csv \
		--benchmark_repetitions=3 >"$scratch/csv" 2>/dev/null
	exits 0 rawpmu compare -e cpu_time "$old" "$scratch/csv"
	equal "$(echo "$output" | grep -c 'same$')" 4
}

# Before version 1.5 only a suffix told an aggregate from a run.
old_aggregates_are_no_runs() {
	suite
	steady 1 "$scratch/1"
	jq '.benchmarks[] |= del(.run_type, .run_name, .aggregate_name)' "$scratch/1" >"$old"
	jq '.benchmarks[] |= (.cpu_time *= if .name | endswith("_stddev") then 9 else 1 end)' "$old" >"$new"
	exits 0 rawpmu compare "$old" "$new"
	! echo "$output" | grep -q '_stddev\|_mean' || fail "$output"
}

own_counters_are_judged_only_if_named() {
	suite
	steady 1 "$scratch/1"
	jq '.benchmarks[] += { "allocs/step": 4, miss_rate: 0.1, speed: 100, N: 1, n: 1000 }' \
		"$scratch/1" >"$old"
	jq '.benchmarks[] += { "allocs/step": 5, miss_rate: 0.2, speed: 50, N: 2, n: 999 }' \
		"$scratch/1" >"$new"
	exits 0 rawpmu compare "$old" "$new"
	for name in allocs/step miss_rate N; do
		exits 1 rawpmu compare -e "$name" "$old" "$new"
	done
	exits 0 rawpmu compare -e n "$old" "$new"
	exits 1 rawpmu compare --higher-is-better speed "$old" "$new"
	exits 0 rawpmu compare --higher-is-better speed "$new" "$old"
}

work_in_other_threads_is_not_passed_off_as_none() {
	HELPERS=1 RAWPMU_EVENTS=page-faults exits 0 ./suite --benchmark_filter=fixture \
		--benchmark_out="$old"
	contains "$output" "other threads"
	exits 3 rawpmu compare -e page-faults "$old" "$old"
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
	csv_gives_what_json_does old_aggregates_are_no_runs own_counters_are_judged_only_if_named \
	work_in_other_threads_is_not_passed_off_as_none a_suite_without_counters_keeps_its_times; do
	check $case $case
done
finish
