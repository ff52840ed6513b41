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
	printf '{"format": 1, "machine": {"core": "%s"},\n"events": [%s]}\n' \
		"${core:-cortex-a53}" "$(IFS=,; echo "$*")"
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
	# Welch's interval is 2.878 * 5000 * sqrt(2 / 10) wide on each side.
	wild='"samples": 10, "spread": 5000'
	gate 0 "$(event instructions 100000 "$wild")" "$(event instructions 106000 "$wild")"
	contains "$output" " 6.44%"
	gate 0 "$(event cache-misses 3)" "$(event cache-misses 6)"
	gate 0 "$(event page-faults 50)" "$(event page-faults 53)"
	gate 1 "$(event page-faults 5000)" "$(event page-faults 5100)"
	gate 0 "$(event task-clock 500000 '"unit": "ns"')" "$(event task-clock 900000 '"unit": "ns"')"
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
	colour_only_on_a_terminal; do
	check "$case" "$case"
done
finish
