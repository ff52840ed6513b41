#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The regression gate, on made-up result files.
. ../common/tap.sh

old=$scratch/old.json
new=$scratch/new.json

# event NAME VALUE [MORE MEMBERS]
event() {
	printf '{"name": "%s", "value": %s, "quality": "%s", "mode": "%s"%s}' \
		"$1" "$2" "${quality:-exact}" "${mode:-user}" "${3:+, $3}"
}

# results EVENT...
results() {
	printf '{"format": 1, "machine": {"core": "%s"},%s\n"events": [%s]}\n' \
		"${core:-cortex-a53}" "${passes:+ \"passes\": $passes,}" "$(IFS=,; echo "$*")"
}

# calls COUNT:VALUE...: the members that the harness writes for such calls, from "value" on
calls() {
	python3 - "$@" <<-'END'
		import json, statistics, sys
		parts = [map(int, part.split(":")) for part in sys.argv[1:]]
		calls = [value for count, value in parts for _ in range(count)]
		q1, median, q3 = statistics.quantiles(calls, method="inclusive")
		print(json.dumps({
		    "value": round(median), "samples": len(calls), "q1": q1, "q3": q3,
		    "spread": 1.4826 * statistics.median(abs(call - median) for call in calls),
		    "mean": statistics.mean(calls), "deviation": statistics.stdev(calls)})[10:-1])
	END
}

# gate STATUS OLD-EVENT NEW-EVENT [OPTION]...
gate() {
	results "$2" >"$old"
	results "$3" >"$new"
	status=$1
	shift 3
	exits "$status" rawpmu compare "$@" "$old" "$new"
}

build() {
	echo "$(event instructions "$1"),$(event cycles "$2" "${3:-}")"
}

noisy_cycles_pass_and_more_instructions_fail() {
	for runs in "" '"samples": 10, "spread": 200000'; do
		gate 0 "$(build 1000000 1900000 "$runs")" "$(build 1000000 2100000 "$runs")"
		gate 1 "$(build 1000000 2100000 "$runs")" "$(build 1020000 1900000 "$runs")"
		contains "$output" "+2.00%    0.00%  regression"
		gate 1 "$(build 1000000 2000000 "$runs")" "$(build 1000000 3000000 "$runs")"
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
	gate 0 "$(event cycles 1000000 "$steady")" "$(event cycles 1050000 "$steady")"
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
	gate 0 "$(event cache-misses 3)" "$(event cache-misses 6)"
	gate 0 "$(event page-faults 50)" "$(event page-faults 53)"
	gate 1 "$(event page-faults 5000)" "$(event page-faults 5100)"
	gate 0 "$(event task-clock 500000 '"unit": "ns"')" "$(event task-clock 900000 '"unit": "ns"')"
}

noise_never_passes_a_rise() {
	two='"samples": 2, "spread": 400000000'
	gate 3 "$(event cycles 1000000000 "$two")" "$(event cycles 3000000000 "$two")"
	contains "$output" "noise may explain this rise"
	wild='"samples": 3, "spread": 400000'
	gate 3 "$(event instructions 1000000 "$wild")" "$(event instructions 1065000 "$wild")"
	gate 0 "$(event instructions 1065000 "$wild")" "$(event instructions 1000000 "$wild")"
	gate 3 "$(event instructions 0)" "$(event instructions 5 '"samples": 3, "spread": 8')"
	# A slow baseline of one sample would hide this much.
	gate 3 "$(event cycles 1000000)" "$(event cycles 1220000 '"samples": 10, "spread": 50000')"
	gate 0 "$(event cycles 1000000)" "$(event cycles 1150000 '"samples": 10, "spread": 50000')"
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

the_floor_says_what_it_hides() {
	steady='"samples": 5, "spread": 0'
	gate 0 "$(event cycles 1000000 "$steady")" "$(event cycles 1020000 "$steady")" -e cycles
	contains "$output" "same: the floor hides this rise; lower it with --noise"
	gate 0 "$(event page-faults 50)" "$(event page-faults 60)" --json
	contains "$output" '"reason": "the floor hides this rise; take 3 samples'
	gate 0 "$(event cycles 1000000)" "$(event cycles 1005000)"
	equal "${output##* }" same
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
		gate 0 "$(event "$name" 1000000)" "$(event "$name" 1050000)"
	done
}

units_and_fractions() {
	joules='"unit": "Joules"'
	gate 1 "$(event energy 0.25 "$joules")" "$(event energy 0.75 "$joules")"
	contains "$(echo "$output" | tr -s ' ')" "energy 0.250 0.750 +200.00%"
	gate 0 "$(event energy 0.25 "$joules")" "$(event energy 0.26 "$joules")"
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

# refused TEXT MESSAGE
refused() {
	printf '%b' "$1" >"$new"
	exits 3 rawpmu compare format-1.json "$new"
	contains "$output" "$2"
}

bad_files_give_place_and_cause() {
	refused "" "new.json:1:1: the file is empty"
	refused '{"format": 1,\n  "events": [}' "new.json:2:14: this is not JSON"
	refused "$(head -n 9 format-1.json)" "ends in the middle"
	refused '[1, 2]' "no result file"
	refused '{"format": 2}' "upgrade"
	refused '\0377\0376{\0' "UTF-16"
	refused "$(results)" "events is not a list"
	refused "$(results "$(event a 1)" "$(event b '"1,000"')")" "in event 2, value is not a number"
	refused "$(results "$(event a 1 '"spread": null')")" "spread is null"
	refused "$(results "$(event a -1)")" "value is out of range"
	refused "$(results "$(event a NaN)")" "value is out of range"
	refused "$(core=$(seq -s. 400) results "$(event a 1)")" "limit of 1024"
	refused "$(results 7)" "name is missing"
	refused "$(results "$(event a 1)")\nhello" "new.json:3:1: this is not JSON"
	refused "$(results "$(event a 1)" | sed 's/^{/{"time": 1,/')" "leave -I out"
	refused "$(printf '%100s' '' | tr ' ' '[')" "too deep"
	exits 3 rawpmu compare format-1.json "$scratch/absent"
	exits 3 rawpmu compare format-1.json "$scratch"
	exits 3 rawpmu compare format-1.json /dev/zero
	contains "$output" "64 MiB"
	exits 2 rawpmu compare format-1.json
}

a_failure_to_print_is_no_verdict() {
	gate 1 "$(event instructions 1)" "$(event instructions 2)"
	for files in "$old $old" "$old $new" "--json $old $new"; do
		exits 3 sh -c "exec rawpmu compare $files >/dev/full"
		contains "$output" "No space left on device"
		exits 3 sh -c "exec rawpmu compare $files >&-"
		exits 3 sh -c "ulimit -f 0; exec rawpmu compare $files >$scratch/table"
	done
	exits 3 sh -c "exec rawpmu compare $old - <&-"
	exits 3 python3 -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.run(sys.argv[1:], stdout=writer).returncode)' rawpmu compare "$old" "$new"
}

# within KIB ARGUMENT...: compare, in that much address space
within() (
	# shellcheck disable=SC3045
	ulimit -v "$1"
	shift
	exec ./plain compare "$@"
)

# rows COUNT: one result with that many rows, as from a machine with very many CPUs
rows() {
	row=$(event instructions 1000 '"cpu": &, "samples": 5, "min": 1, "median": 1, "spread": 0')
	results "$(seq "$1" | sed "s/.*/$row/" | paste -sd,)"
}

too_little_memory_is_no_verdict() {
	exits 0 within 20000 format-1.json format-1.json
	rows 10000 >"$old"
	exits 0 within 60000 --json "$old" "$old"
	for limit in $(seq 10000 370 24000); do
		exits 3 within "$limit" --json "$old" "$old"
		equal "$output" "plain: out of memory"
	done
}

what_is_past_a_limit_is_refused_in_little_memory() {
	for item in '{},' '[],' '0,' '{"name":"a","value":1,"quality":"exact"},'; do
		{
			printf '{"format": 1, "machine": {}, "events": ['
			yes "$item" | head -c 60000000
		} >"$new"
		exits 3 within 250000 format-1.json "$new"
		contains "$output" "over the limit of 100000 objects"
	done
	{
		printf '{"format": '
		head -c 60000000 /dev/zero | tr '\0' 1
		echo '}'
	} >"$new"
	exits 3 within 250000 format-1.json "$new"
	contains "$output" "format is "
	truncate -s 65M "$new"
	exits 3 within 20000 format-1.json "$new"
	contains "$output" "64 MiB"
}

rows_share_their_texts() {
	rows 20000 | sed "1s/^{/{\"name\": \"$(printf '%1024s' x)\",/" >"$old"
	exits 0 within 90000 "$old" "$old"
	within 90000 --json "$old" "$old" >/dev/null
}

# format-1.json was written by release 0.1.0, and must never change.
the_first_format_opens() {
	exits 0 rawpmu compare format-1.json format-1.json
	sed 's/"value": 2001,/"value": 2042,/' format-1.json >"$new"
	exits 1 rawpmu compare --json format-1.json "$new"
	equal "$(echo "$output" | python3 -c 'import json, sys
print([(row["region"], row["old"], row["new"]) for row in json.load(sys.stdin)["events"]
       if row["verdict"] == "regression"])')" "[('A loop of 2001 instructions', 2001, 2042)]"
}

a_file_saved_again_compares_alike() {
	exits 0 rawpmu compare format-1.json format-1.json
	wanted=$output
	python3 - >"$new" <<-'END'
		import json, sys
		text = open("format-1.json").read()
		while text:
		    part, end = json.JSONDecoder().raw_decode(text)
		    text = text[end:].lstrip()
		    saved = json.dumps(part, sort_keys=True, indent="\t").replace("\n", "\r\n")
		    sys.stdout.buffer.write(f"{saved}\r\n\r\n".encode("utf-8-sig"))
	END
	exits 0 rawpmu compare format-1.json "$new"
	equal "$output" "$wanted"
}

names_stay_text() {
	name=$(event 'a\u001b[2J\"b' 1)
	gate 0 "$name" "$name"
	contains "$output" 'a?[2J"b '
	gate 0 "$name" "$name" --json
	contains "$output" '"a\u001b[2J\"b"'
}

colour_only_on_a_terminal() {
	gate 1 "$(event instructions 1)" "$(event instructions 2)"
	contains "$output" "  regression"
	on_terminal="import pty; pty.spawn(['rawpmu', 'compare', '$old', '$new'])"
	contains "$(TERM=xterm NO_COLOR='' python3 -c "$on_terminal")" "$(printf '\033[31mregression')"
	contains "$(TERM=xterm NO_COLOR=1 python3 -c "$on_terminal")" "  regression"
}

for case in noisy_cycles_pass_and_more_instructions_fail equal_builds_pass_whatever_the_draw \
	the_limit noise choosing_events cannot_tell bad_files_give_place_and_cause \
	the_first_format_opens a_file_saved_again_compares_alike names_stay_text \
	colour_only_on_a_terminal noise_never_passes_a_rise noise_that_one_file_shows_counts_for_both \
	drift_between_appended_runs_is_noise the_floor_says_what_it_hides \
	a_slow_path_shows_in_the_mean a_median_between_two_kinds_of_call_proves_nothing \
	events_of_one_name_are_not_pooled qualifiers_make_an_event_depend_on_timing \
	units_and_fractions a_failure_to_print_is_no_verdict too_little_memory_is_no_verdict \
	what_is_past_a_limit_is_refused_in_little_memory rows_share_their_texts; do
	check "$case" "$case"
done
finish
