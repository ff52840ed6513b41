#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# rawpmu encode, decode and list.

. ./setup.sh

tab=$(printf '\t')

encode_prints_each_form() {
	equal "$(rawpmu encode -m skylakex pipe.issued:u)" \
		"pipe.issued:u${tab}cpu/event=0xe,umask=0x1/u${tab}r10e:u"
	equal "$(rawpmu encode -m skylakex --perf '{pipe.s,cycles}:k' | xargs)" \
		"cpu/event=0xe,umask=0x2/k cycles:k"
	equal "$(raw alderlake both.sides:u | xargs)" "cpu_core/r111/u cpu_atom/r222/u"
	equal "$(rawpmu encode -m skylakex --json slow.over_4 |
		jq -c '.[] | [.event, .config, .config1, .counters, .alone]')" \
		'["slow.over_4","0x1cd","0x4",[3],true]'
}

raw_code_warns_of_the_extra_register() {
	exits 0 raw skylakex far.near
	contains "$output" "cannot carry the extra register (config1=0x10002)"
	contains "$output" r1b7
	equal "$(raw skylakex pipe.s 2>&1)" r20e
	equal "$(rawpmu encode -m skylakex far.near 2>&1)" \
		"far.near${tab}cpu/event=0xb7,umask=0x1,offcore_rsp=0x10002/"
	exits 1 raw skylakex task-clock
}

encode_goes_on_after_a_bad_name() {
	exits 1 raw skylakex pipe.isued pipe.s
	contains "$output" "did you mean PIPE.ISSUED"
	contains "$output" r20e
	exits 1 raw skylakex "$(printf '%05000d' 0)"
	contains "$output" "limited to 1023 bytes"
}

many_names_come_out_whole() {
	# shellcheck disable=SC2046
	equal "$(rawpmu encode -m skylakex $(yes pipe.s | head -n 3000) | uniq -c | xargs)" \
		"3000 pipe.s cpu/event=0xe,umask=0x2/ r20e"
}

text_stays_text() {
	equal "$(rawpmu encode -m skylakex --json 'cpu/event=1,name=a\b/' | jq -r '.[0].event')" \
		'cpu/event=1,name=a\b/'
	equal "$(rawpmu list -m skylakex --json '*.issued' | jq -r '.[0].description')" \
		'Operations "issued"'
}

decode_takes_every_spelling() {
	for code in 0x104040e r104040E 104040e 0x0147040E cpu/event=14,umask=4,edge,cmask=1/; do
		equal "$(rawpmu decode -m skylakex "$code" | head -n 1 | cut -f2)" PIPE.EDGES
	done
	contains "$(rawpmu decode -m amdzen2 0x4100C0)" "mode: user only, enabled"
	contains "$(rawpmu decode -m skylakex 0x1300c0)" "user and kernel, disabled, interrupt"
	equal "$(rawpmu decode -m cortex-a53 --json 0x40000011 | jq -r '.[0].mode')" "kernel only"
	equal "$(rawpmu decode -m skylakex --json 0xc0 | jq '.[0].mode')" null
	equal "$(rawpmu decode -m skylakex --config1 0x10002 --json 1b7 | jq -r '.[].name')" FAR.NEAR
	equal "$(rawpmu decode -m alderlake 0x32 | cut -f3)" cpu_atom/event=0x32/
	exits 1 rawpmu decode -m skylakex 0xfe
	exits 2 rawpmu decode -m skylakex 0x10000000000000000
}

list_filters() {
	equal "$(rawpmu list -m skylakex --names 'pipe.i*' | xargs)" "PIPE.ISSUED PIPE.ISSUED_STALLS"
	equal "$(rawpmu list -m skylakex --names --search 'RENAMER counts')" PIPE.ISSUED
	equal "$(rawpmu list -m skylakex --names --uncore port | xargs)" "UNC_PORT.BYTES UNC_PORT.OUT_1"
	equal "$(rawpmu list -m alderlake --names both)" BOTH.SIDES
	equal "$(rawpmu list -m skylakex --names INST_RETIRED.ANY | xargs)" \
		"INST_RETIRED.ANY INST_RETIRED.ANY_P"
	equal "$(rawpmu list -m skylakex --metrics --json | jq -c '.[] | [.name, .aliases.a]')" \
		'["Issue_Rate","PIPE.ISSUED:c1"]'
	contains "$(rawpmu list -m skylakex -v pipe.old)" "umask=0x1/ (deprecated)"
}

list_knows_groups_of_metrics() {
	equal "$(rawpmu list -m skylakex --groups | xargs)" "Pipe Summary"
	equal "$(rawpmu list -m skylakex -M --names summary)" Issue_Rate
}

# The sanitizer's hoard of freed memory would hide ours.
list_streams_its_json() {
	afresh
	seq 50000 | awk '{ print "event" $1 ",0x1c2" }' >"$work/many.csv"
	rawpmu events import --model haswell "$work/many.csv"
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:quarantine_size_mb=0 \
		/usr/bin/time -f %M -o "$work/kib" rawpmu list -m haswell --json >"$work/json"
	equal "$(jq '[.[] | select(.name | startswith("event"))] | length' "$work/json")" 50000
	[ "$(cat "$work/kib")" -lt 65536 ] || fail "it took $(cat "$work/kib") KiB"
}

list_tells_known_from_usable() {
	contains "$(rawpmu list -m cortex-a8 l2_access)" "not usable here (this machine has another CPU)"
	equal "$(rawpmu list -m cortex-a8 --usable --names task-clock l2_access)" task-clock
	exits 1 rawpmu encode -m cortex-a8 --test cycles
	exits 0 rawpmu encode --test task-clock
}

a_file_stands_in_for_the_store() {
	equal "$(raw haswell --file data/intel/BIG/server.json pipe.s)" r20e
	exits 1 raw skylakex --file data/intel/BIG/old.json pipe.s
	exits 1 raw skylakex --file data/arm/pmu/cortex-a8.json cycles
	contains "$output" "is for an Arm core"
}

libpfm4_adds_its_own_names() {
	need x86
	equal "$(raw amdzen4 RETIRED_INSTRUCTIONS:u)" rc0:u
	equal "$(raw haswell hsw::UOPS_ISSUED:ANY:c=1:i)" r180010e
	equal "$(rawpmu encode -p -m skylakex OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE)" \
		cpu/event=0xb7,umask=0x1,offcore_rsp=0x10001/
	equal "$(raw haswell ix86arch::UNHALTED_CORE_CYCLES)" r3c
	equal "$(rawpmu encode -p -m haswell perf::PERF_COUNT_HW_CPU_CYCLES:u)" cycles:u
	exits 1 raw haswell RETIRED_INSTRUCTIONS
}

libpfm4s_masks_may_look_like_modifiers() {
	need x86
	equal "$(raw haswell L2_LINES_IN.I)" r1f1
	equal "$(raw haswell hsw::L2_LINES_IN:E:u)" r4f1:u
	equal "$(raw haswell RESOURCE_STALLS:RS:k)" r4a2:k
	equal "$(raw haswell L1D_PEND_MISS:EDGE)" r1040148
	equal "$(raw haswell UOPS_ISSUED:ANY:u:i:c=1)" r180010e:u
	exits 1 raw haswell L2_LINES_IN:S:E
	contains "$output" "cannot be combined"
	exits 1 raw skylake L2_LINES_IN.I
	exits 1 raw skylake CPU_CLK_UNHALTED.C01
}

wrong_usage() {
	for words in encode decode "encode --raw --json cycles" "list --bogus" "events bogus" \
		"events import" "events status extra" "events import --all data" \
		"events update --all --model skx --url data"; do
		# shellcheck disable=SC2086
		exits 2 rawpmu $words
	done
}

for case in encode_prints_each_form raw_code_warns_of_the_extra_register \
	encode_goes_on_after_a_bad_name many_names_come_out_whole text_stays_text \
	decode_takes_every_spelling list_filters list_knows_groups_of_metrics list_streams_its_json \
	list_tells_known_from_usable \
	a_file_stands_in_for_the_store libpfm4_adds_its_own_names \
	libpfm4s_masks_may_look_like_modifiers wrong_usage; do
	check $case $case
done
finish
