#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# compare --markdown and rawpmu report. GitHub's own parser reads the Markdown back.
. ../common/tap.sh

# result NAME INSTRUCTIONS [FILTER]: FILTER is jq's, for further changes
result() {
	jq -n --arg name "$1" --argjson count "$2" '{ format: 1, name: $name,
		machine: { core: "cortex-a53", kernel: "6.1", governor: "performance" },
		events: [{ name: "instructions", value: $count, quality: "exact", mode: "user" }],
		metrics: [] } | '"${3:-.}"
}

# Each row of the table on stdin, with tabs between its cells. Markup shows as <tag>.
cells() {
	cmark-gfm --unsafe -e table -e strikethrough | python3 -c 'import html, re, sys
for row in re.findall(r"<tr>(.*?)</tr>", sys.stdin.read(), re.S):
    cells = re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row)
    print("\t".join(html.unescape(re.sub("</?strong>", "", cell).replace("<", "TAG")) for cell in cells))'
}

changes_come_first() {
	for name in same faster slower slowest gone; do result "$name" 1000; done >"$scratch/old"
	{ result same 1001; result faster 500; result slower 1100; result slowest 2000; } >"$scratch/new"
	exits 1 rawpmu compare --markdown -o "$scratch/md" "$scratch/old" "$scratch/new"
	equal "$(head -n 1 "$scratch/md")" \
		"**Regression:** 2 regressed, 1 cannot tell, 1 improved, 1 the same."
	equal "$(cells <"$scratch/md" | cut -f 1,5 | xargs)" \
		"Name Change slowest +100.00% slower +10.00% gone - faster -50.00% same +0.10%"
	exits 0 rawpmu compare --markdown "$scratch/old" "$scratch/old"
	contains "$output" "**No regression:** 5 the same."
	exits 2 rawpmu compare --markdown --json "$scratch/old" "$scratch/old"
}

# shellcheck disable=SC2016
text_stays_text_in_markdown() {
	for text in 'a|b' 'a\|b' 'a\b' '`x` *y* _z_ ~~w~~ a_b' '<b>&amp;' '[a](b) ![c](d)' '$x$ #1'; do
		result "$text" 1 '.label = .name | .events[0].name = .name' >"$scratch/file"
		equal "$(rawpmu compare --markdown "$scratch/file" "$scratch/file" | cells |
			sed -n 2p | cut -f 1,2)" "$text	$text"
		rawpmu report --markdown "$scratch/file" | cells >"$scratch/cells"
		equal "$(sed -n 1p "$scratch/cells")" "	$text"
		equal "$(tail -n 2 "$scratch/cells" | cut -f 1)" "$text
$text, user"
	done
	result "$(printf 'a\nb|c')" 1 >"$scratch/file"
	contains "$(rawpmu compare --markdown "$scratch/file" "$scratch/file")" '| a?b\|c |'
}

three_machines() {
	{
		result keygen 1000 '.label = "pi" | .compiler = "gcc 12"'
		result sign 5000 '.label = "pi" | .compiler = "gcc 12" |
			.metrics = [{ name: "gain", value: -0.5, quality: "exact" }]'
		result keygen 900 '.label = "=m1" | .machine.core = "firestorm"'
	} >"$scratch/a"
	{
		result sign 40000 '.operations = 10 | .events[0].quality = "partial"'
		result keygen 800 '.events[0] += { name: "INSTRUCTIONS", value: null }'
	} >"$scratch/b"
}

machines_stand_side_by_side() {
	three_machines
	cd "$scratch"
	equal "$(rawpmu report --markdown a b | cells | tr '\t' '|')" "|pi|=m1|b
core|cortex-a53|firestorm|cortex-a53
kernel|6.1|6.1|6.1
governor|performance|performance|performance
compiler|gcc 12|-|-
keygen|||
instructions, user|1000|900|not counted
sign|||
instructions, user|5000|-|[partial] 4000.000
gain|-0.500|-|-"
	contains "$(rawpmu report a b | tr -s ' ')" "sign
 instructions, user 5000 - [partial] 4000.000"
	equal "$(rawpmu report -x ';' a b)" "name;event;cpu;unit;mode;pi;pi quality;'=m1;'=m1 quality;b;b quality
keygen;instructions;;;user;1000;exact;900;exact;;not counted
sign;instructions;;;user;5000;exact;;;4000;partial
sign;gain;;;;-0.5;exact;;;;"
	equal "$(rawpmu report --csv -e GAIN a a | sed 's/ quality//g' | cut -d, -f 2,6,10)" \
		"event,pi (1),pi (3)
gain,-0.5,-0.5"
}

one_json_document() {
	three_machines
	rawpmu stat -I 10 -e task-clock --label 'a run' --json -o "$scratch/intervals" sleep 0.03
	rawpmu report --json -o "$scratch/all" "$scratch/a" format-1.json "$scratch/intervals"
	python3 -c 'import json, sys; json.load(open(sys.argv[1]))' "$scratch/all"
	equal "$(jq -c '.results[] | del(.file)' "$scratch/all")" \
		"$(jq -c . "$scratch/a" format-1.json "$scratch/intervals")"
	equal "$(jq -r '.results[-1] | .file, .label' "$scratch/all")" "$scratch/intervals
a run"
	rawpmu report --json format-1.json >"$scratch/one"
	equal "$(rawpmu compare format-1.json "$scratch/one")" \
		"$(rawpmu compare format-1.json format-1.json)"
}

a_foreign_file_is_named() {
	echo '{"results": [{"command": "true", "mean": 0.1}]}' >"$scratch/foreign"
	echo kept >"$scratch/out"
	for format in --json --csv; do
		exits 1 rawpmu report "$format" -o "$scratch/out" format-1.json "$scratch/foreign"
		contains "$output" "$scratch/foreign:1:1: format is missing, so this is no result file"
		exits 1 rawpmu report "$format" format-1.json "$scratch/foreign"
		equal "$(echo "$output" | wc -l)" 1
	done
	equal "$(cat "$scratch/out")" kept
	exits 1 rawpmu report -e nothing format-1.json
	for label in $(seq 101); do echo "{\"format\": 1, \"machine\": {}, \"label\": \"$label\",
		\"events\": [{\"name\": \"a\", \"value\": 1, \"quality\": \"exact\"}]}"; done >"$scratch/many"
	exits 1 rawpmu report "$scratch/many"
	contains "$output" "limit of 100"
}

for case in changes_come_first text_stays_text_in_markdown machines_stand_side_by_side \
	one_json_document a_foreign_file_is_named; do
	check $case $case
done
finish
