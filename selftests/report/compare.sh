#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The regression gate, on made-up result files.
# shellcheck source=made-up.sh
. ./made-up.sh

noisy_cycles_pass_and_more_instructions_fail() {
	for runs in "" '"samples": 10, "spread": 200000'; do
		gate 0 "$(build 1000000 1900000 "$runs")" "$(build 1000000 2100000 "$runs")"
		gate 1 "$(build 1000000 2100000 "$runs")" "$(build 1020000 1900000 "$runs")"
		contains "$output" "+2.00%    0.00%  regression"
		gate 1 "$(build 1000000 2000000 "$runs")" "$(build 1000000 3100000 "$runs")"
	done
	gate 0 "$(build 1000000 1800000)" "$(build 1000000 2200000)"
}

# Five runs a file, each with cycles off by up to 10%.
equal_builds_pass_whatever_the_draw() {
	for seed in $(seq 1 25); do
		awk -v seed="$seed" 'BEGIN { srand(seed); for (i = 0; i < 5; i++)
			printf "%d\n", 2000000 * (0.9 + 0.2 * rand()) }' |
			while read -r cycles; do results "$(build 1000000 "$cycles")"; done >"$new"
		[ "$seed" = 1 ] || exits 0 rawpmu compare "$old" "$new"
		mv "$new" "$old"
	done
}

the_limit() {
	gate 0 "$(event instructions 1000)" "$(event instructions 1010)"
	gate 1 "$(event instructions 1000)" "$(event instructions 1011)"
	gate 0 "$(event instructions 1000)" "$(event instructions 1020)" --fail-above 2.5%
	gate 1 "$(event instructions 1000)" "$(event instructions 1001)" --fail-above ' 0 %'
	gate 0 "$(event instructions 1000)" "$(event instructions 500)"
	contains "$output" improvement
	gate 0 "$(event instructions 0)" "$(event instructions 0)"
	gate 1 "$(event INST_RETIRED.ANY:u 0)" "$(event inst_retired.any:u 1)"
	for bad in 1,5% -1 nan % ""; do
		gate 2 "$(event a 1)" "$(event a 1)" --fail-above "$bad"
	done
}

noise() {
	steady='"samples": 20, "spread": 100'
	gate 3 "$(event cycles 1000000 "$steady")" "$(event cycles 1050000 "$steady")"
	gate 1 "$(event cycles 1000000 "$steady")" "$(event cycles 1050000 "$steady")" --noise 0
	# The margin is t * 5000 * sqrt(2 / 10), where tables give t = 4.025 for 11 degrees of freedom.
	wild='"samples": 10, "spread": 5000'
	gate 3 "$(event instructions 100000 "$wild")" "$(event instructions 108990 "$wild")"
	gate 1 "$(event instructions 100000 "$wild")" "$(event instructions 109050 "$wild")"
	gate 0 "$(event instructions 100000 "$wild")" "$(event instructions 100900 "$wild")"
	contains "$output" " 9.03%"
	# Another noisy row takes its share of the risk. A steady one takes none.
	for other in "3:$wild" 1:; do
		gate "${other%%:*}" "$(event instructions 100000 "$wild"),$(event a 9 "${other#*:}")" \
			"$(event instructions 109050 "$wild"),$(event a 9 "${other#*:}")"
	done
	gate 3 "$(event cache-misses 3)" "$(event cache-misses 6)"
	gate 0 "$(event page-faults 50)" "$(event page-faults 53)"
	gate 1 "$(event page-faults 5000)" "$(event page-faults 5100)"
	gate 3 "$(event task-clock 500000 '"unit": "ns"')" "$(event task-clock 900000 '"unit": "ns"')"
}

noise_never_passes_a_rise() {
	two='"samples": 2, "spread": 400000000'
	gate 3 "$(event cycles 1000000000 "$two")" "$(event cycles 3000000000 "$two")"
	contains "$output" "noise may explain this"
	wild='"samples": 3, "spread": 400000'
	gate 3 "$(event instructions 1000000 "$wild")" "$(event instructions 1065000 "$wild")"
	gate 0 "$(event instructions 1065000 "$wild")" "$(event instructions 1000000 "$wild")"
	gate 3 "$(event instructions 0)" "$(event instructions 5 '"samples": 3, "spread": 8')"
	gate 3 "$(event cycles 1000000)" "$(event cycles 1150000 '"samples": 10, "spread": 50000')"
}

noise_that_one_file_shows_counts_for_both() {
	ten=$(event instructions 1000000 '"samples": 10, "spread": 30000')
	gate 3 "$ten" "$(event instructions 1050000)"
	gate 3 "$(event instructions 950000)" "$ten"
	gate 1 "$(event instructions 1000000 '"samples": 10, "spread": 30')" "$(event instructions 1050000)"
}

# runs VALUE...: appended runs whose own samples hardly vary
runs() {
	for value; do
		results "$(event cycles "$value" '"samples": 1000, "spread": 100')"
	done
}

drift_between_appended_runs_is_noise() {
	runs 980000 1000000 1020000 >"$old"
	runs 1000000 1020000 1040000 >"$new"
	exits 3 rawpmu compare --noise 0 "$old" "$new"
	runs 1040000 >"$new"
	exits 3 rawpmu compare --noise 0 "$old" "$new"
	runs 1480000 1500000 1520000 >"$new"
	exits 1 rawpmu compare --noise 0 "$old" "$new"
}

a_rise_within_the_floor_is_never_the_same() {
	steady='"samples": 5, "spread": 0'
	before=$(build 1000 1000000 "$steady")
	gate 0 "$before" "$(build 1000 1100000 "$steady")"
	contains "$output" "cannot-tell: drift between the runs may explain this; run the two builds in turns"
	gate 3 "$before" "$(build 1000 1100000 "$steady")" -e cycles,instructions
	gate 3 "$(event cycles 1000000 "$steady")" "$(event cycles 1490000 "$steady")"
	gate 1 "$(event cycles 1000000 "$steady")" "$(event cycles 1510000 "$steady")"
	gate 0 "$(event page-faults 50)" "$(event page-faults 60)" --json
	contains "$output" '"reason": "chance may explain this; take 3 samples'
	gate 0 "$(event cycles 1000000)" "$(event cycles 1005000)"
	equal "${output##* }" same
}

# runs_at VALUE SECOND...: steady runs, recorded at those times
runs_at() {
	value=$1
	shift
	for second; do
		runs $((value + second)) | jq -c ".recorded = 1800000000 + $second"
	done
}

runs_that_took_no_turns_measure_no_drift() {
	runs_at 1000000 1 3 5 7 9 >"$old"
	runs_at 1100000 2 4 6 8 10 >"$new"
	exits 1 rawpmu compare "$old" "$new"
	runs_at 1100000 11 12 13 14 15 >"$new"
	exits 3 rawpmu compare "$old" "$new"
}

a_slow_path_shows_in_the_mean() {
	passes=1
	fast=$(calls 1000:207)
	for slow in 450 50; do
		mixed=$(calls $((1000 - slow)):207 "$slow":9936)
		gate 1 "$(event instructions "$fast")" "$(event instructions "$mixed")"
		contains "$output" "regression: the mean rose from 207 to "
		gate 3 "$(event cycles "$fast")" "$(event cycles "$mixed")"
		gate 0 "$(event instructions "$mixed")" "$(event instructions "$fast")"
	done
	outlier=$(calls 999:207 1:90000)
	gate 3 "$(event instructions "$fast")" "$(event instructions "$outlier")"
	gate 0 "$(event cycles "$fast")" "$(event cycles "$outlier")"
	gate 0 "$(event instructions "$(calls 1000:0)")" "$(event instructions "$(calls 998:0 2:1)")"
	gate 0 "$(event instructions 207 '"samples": 1000')" "$(event instructions "$fast")"
	contains "$output" "by the median alone, as OLD has no mean"
}

a_median_between_two_kinds_of_call_proves_nothing() {
	passes=1
	gate 3 "$(event instructions "$(calls 510:207 490:9936)")" \
		"$(event instructions "$(calls 490:207 510:9936)")"
	gate 3 "$(event instructions "$(calls 4:207 1:9936)")" \
		"$(event instructions "$(calls 1:207 4:9936)")"
}

events_of_one_name_are_not_pooled() {
	before="$(event x 1000000000),$(event x 1000)"
	gate 1 "$before" "$(event x 1000000000),$(event x 440000)"
	gate 0 "$before" "$before"
	gate 3 "$before" "$(event x 1000000000)"
	gate 3 "$before" "$(event x 5),$before"
	contains "$output" "events of this name: 2, then 3"
	results "$(event x 1000000000)" >>"$old"
	results "$before" >"$new"
	exits 3 rawpmu compare "$old" "$new"
}

# A rise of 5% is a regression in work, and within the floor of anything else.
qualifiers_make_an_event_depend_on_timing() {
	for name in instructions:upp instructions:I instructions:e inst_retired.any INST_RETIRED:ANY_P \
		skl::INST_RETIRED:ANY_P:e=0:i=0:c=0:t=0:intx=0 cpu_core/instructions/u \
		cpu/period=1000,inst_retired.any,cmask=0/ br_inst_retired.cond:c0 \
		cpu/instructions/I; do
		gate 1 "$(event "$name" 1000000)" "$(event "$name" 1050000)"
	done
	for name in inst_retired.any_p:c=1:i inst_retired.any_p:c1 INST_RETIRED.ANY_P:C0x10:I1 \
		instructions:cmask=2 instructions:i instructions:inv instructions:e=1 \
		instructions:u=1:e instructions:edge instructions:t instructions:eq1 \
		instructions:intxcp inst_retired.any_p:u0x2 inst_retired.any_p:umask=0 \
		cpu/instructions,cmask=1/ 'cpu/instructions, inv /' cpu/inst_retired.any,any/ \
		cpu/instructions,any=1/u cpu/instructions,event=0x3c/ cpu/instructions,in_tx_cp/ \
		cpu/instructions,config=0x1000000/ armv8_pmuv3/inst_retired,threshold=2/ \
		INST_RETIRED.TOTAL_CYCLES_PS inst_retired:stall_cycles br_inst_retired.mispred \
		br_inst_retired.far_branch br_misp_retired.branches; do
		gate 3 "$(event "$name" 1000000)" "$(event "$name" 1050000)"
	done
}

what_the_library_recorded_outranks_the_name() {
	gate 1 "$(event r00c0 1000000 '"repeatable": true')" "$(event r00c0 1050000 '"repeatable": true')"
	gate 1 "$(event r00c0 1000000)" "$(event r00c0 1050000 '"repeatable": true')"
	gate 3 "$(event instructions 1000000 '"repeatable": false')" \
		"$(event instructions 1050000 '"repeatable": false')"
	gate 3 "$(event cycles 0 '"samples": 3, "spread": 0')" "$(event cycles 5 '"samples": 3, "spread": 8')"
	! echo "$output" | grep -q inf || fail "$output"
}

dropped_calls_count() {
	passes=1
	few=$(event instructions "$(calls 1000:207)" '"dropped": 2')
	gate 0 "$few" "$(event instructions "$(calls 1000:207)" '"dropped": 5')"
	gate 3 "$few" "$(event instructions "$(calls 1000:207)" '"dropped": 900')"
	contains "$output" "0% of the calls were dropped, then 47%"
}

a_run_that_was_cut_short_is_no_improvement() {
	set -- rawpmu stat -e page-faults --json -o
	"$@" "$old" sh -c 'ls; ls; ls' >/dev/null
	# shellcheck disable=SC2016
	exits 137 "$@" "$new" sh -c 'kill -9 $$'
	equal "$(jq -c '[.ended_by, .exit_status, .events[0].repeatable]' "$old" "$new" | xargs)" \
		'[exit,0,true] [SIGKILL,137,true]'
	exits 3 rawpmu compare "$old" "$new"
	contains "$output" SIGKILL
	exits 3 rawpmu compare "$new" "$old"
	exits 1 "$@" "$new" false
	exits 3 rawpmu compare "$old" "$new"
	contains "$output" "exit status 0, then exit status 1"
}

units_and_fractions() {
	joules='"unit": "Joules"'
	gate 1 "$(event energy 0.25 "$joules")" "$(event energy 0.75 "$joules")"
	contains "$(echo "$output" | tr -s ' ')" "energy 0.250 0.750 +200.00%"
	gate 3 "$(event energy 0.25 "$joules")" "$(event energy 0.26 "$joules")"
	gate 3 "$(event energy 1073741824)" "$(event energy 0.75 "$joules")"
	contains "$output" "another unit: '', then 'Joules'"
	results "$(event energy 0.75 '"unit": "MiB"')" >>"$new"
	exits 3 rawpmu compare "$new" "$new"
	contains "$output" "in several units"
	gate 3 "$(event slots 1000)" "$(event slots 4000 '"scale": 4')"
	contains "$output" "another scale: 1, then 4"
	gate 0 "$(event cycles 5)" "$(quality=scaled event cycles 5 '"reason": "it took turns"')"
}

choosing_events() {
	before="$(event instructions 100),$(event context-switches 10),$(event cycles null)"
	after="$(event instructions 100),$(event context-switches 9000),$(event cycles null)"
	gate 3 "$before" "$after"
	contains "$output" not-judged
	gate 0 "$before" "$after" -e Instructions
	gate 1 "$before" "$after" -e instructions,context-switches
	gate 3 "$before" "$after" -e instructions,branches
	gate 3 "$(event cs 1)" "$(event cs 1)"
}

cannot_tell() {
	gate 0 "$(event instructions 5)" "$(quality=" Exact " event instructions 5)"
	for doubt in not-counted partial disturbed invented; do
		gate 3 "$(event instructions 5)" "$(quality=$doubt event instructions 5)"
	done
	gate 3 "$(event instructions 1000)" "$(quality=scaled event instructions 1020)"
	gate 3 "$(event page-faults 1000)" "$(quality=scaled event page-faults 1200)"
	gate 3 "$(event instructions 5)" "$(mode=user+kernel event instructions 9)"
	gate 3 "$(build 5 5)" "$(event instructions 5)"
	gate 0 "$(event instructions 5)" "$(build 5 5)"
	gate 1 "$(build 5 null)" "$(build 9 null)"
	core=cortex-a72 results "$(build 9 5)" >"$new"
	exits 3 rawpmu compare "$old" "$new"
	contains "$output" "another core: cortex-a53, then cortex-a72"
}

for case in noisy_cycles_pass_and_more_instructions_fail equal_builds_pass_whatever_the_draw \
	the_limit noise choosing_events cannot_tell noise_never_passes_a_rise \
	noise_that_one_file_shows_counts_for_both drift_between_appended_runs_is_noise \
	a_rise_within_the_floor_is_never_the_same runs_that_took_no_turns_measure_no_drift \
	a_slow_path_shows_in_the_mean a_median_between_two_kinds_of_call_proves_nothing \
	events_of_one_name_are_not_pooled qualifiers_make_an_event_depend_on_timing \
	what_the_library_recorded_outranks_the_name units_and_fractions dropped_calls_count \
	a_run_that_was_cut_short_is_no_improvement; do
	check "$case" "$case"
done
finish
