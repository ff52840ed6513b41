#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# rawpmu events import: what it takes, and what it refuses.

. ./setup.sh

# What the store says of some CPUs.
everything() {
	for cpu in skylakex alderlake GenuineIntel-18-7-0 amdzen4 cortex-a53; do
		rawpmu list --model $cpu --json | jq -c '.[] | del(.usable, .reason)'
	done | cksum
}
clean=$(everything)

the_vendor_wins_in_either_order() {
	for order in "intel arm linux" "linux arm intel"; do
		afresh
		for tree in $order; do
			rawpmu events import "data/$tree"
		done
		equal "$(everything)" "$clean"
	done
}

importing_again_replaces() {
	afresh
	rawpmu events import data
	before=$(rawpmu events status --json | jq length)
	cp -R data/intel "$work"
	sed -i 's/PIPE.S"/PIPE.T"/' "$work/intel/BIG/server.json"
	rawpmu events import "$work/intel"
	equal "$(rawpmu events status --json | jq length)" "$before"
	equal "$(raw skylakex pipe.t)" r20e
	exits 1 raw skylakex pipe.s
}

parts_of_a_tree_add_up() {
	afresh
	rawpmu events import data/intel/HYBRID/small.json
	rawpmu events import data/linux/arm64/arm/cortex-a53/pipeline.json data/linux/x86/amdzen4
	rawpmu events import --model GenuineIntel-6-1E data/intel
	equal "$(raw alderlake both.sides)" cpu_atom/r222/
	equal "$(raw cortex-a53 shared_name)" r8123
	equal "$(raw amdzen4 op_cache.all)" r20000078f
	equal "$(raw GenuineIntel-6-1F-0 cpu_clk_unhalted.ref)" r300
	exits 1 raw skylakex pipe.s
}

a_lone_file_finds_its_cpu() {
	afresh
	cp data/intel/BIG/server.json "$work/Haswell_core.json"
	cp data/intel/HYBRID/small.json "$work/meteorlake_crestmont_core.json"
	cp data/intel/HYBRID/big.json "$work/GenuineIntel-6-BD-hybridcore-Core.json"
	cp data/arm/pmu/cortex-a53.json "$work/whatever.json"
	rawpmu events import "$work"/*.json
	equal "$(raw GenuineIntel-6-45-1 pipe.s)" r20e
	equal "$(raw meteorlake both.sides)" cpu_atom/r222/
	equal "$(raw lunarlake both.sides)" cpu_core/r111/
	equal "$(raw cortex-a53 disputed)" re1
}

own_files_are_for_this_cpu_or_the_named_one() {
	afresh
	mkdir "$work/a" "$work/b"
	echo '[{"EventName": "FIRST", "EventCode": "0x11"}]' >"$work/a/mine.json"
	echo '[{"EventName": "SECOND", "EventCode": "0x12"}]' >"$work/b/mine.json"
	exits 0 rawpmu events import "$work/a/mine.json"
	contains "$output" "taken for this one"
	rawpmu events import "$work/b/mine.json"
	rawpmu events import --model cortex-r4 "$work/b/mine.json"
	contains "$(rawpmu encode --raw first second | xargs)" r11
	contains "$(rawpmu encode --raw second)" r12
	equal "$(raw cortex-r4 second)" r12
	sed 's/"Info"/"Copyright": "Intel", &/' data/intel/BIG/server.json >"$work/copy.json"
	exits 1 rawpmu events import "$work/copy.json"
	contains "$output" "--model"
}

# respelt FILES SCRIPT: the data with sed's script applied to some files gives the clean result.
respelt() {
	afresh
	cp -R data "$work"
	find "$work/data" -name "$1" -exec sed -i -E "$2" {} +
	exits 1 diff -rq data "$work/data"
	rawpmu events import "$work/data"
	equal "$(everything)" "$clean"
}

# refused FILE SCRIPT MESSAGE: the import fails, names the file and changes nothing.
refused() {
	afresh
	rawpmu events import data/arm
	cp -R data/intel "$RAWPMU_EVENTS_DIR/events.store" "$work"
	sed -i -E "$2" "$work/intel/$1"
	exits 1 rawpmu events import data/linux "$work/intel"
	contains "$output" "$1$3"
	cmp "$work/events.store" "$RAWPMU_EVENTS_DIR/events.store"
}

# left_out FILE SCRIPT MESSAGE: the import names the odd entry, and takes the others.
left_out() {
	afresh
	cp -R data/intel "$work"
	sed -i -E "$2" "$work/intel/$1"
	exits 0 rawpmu events import "$work/intel"
	contains "$output" "left out: $work/intel/$1$3"
	equal "$(raw skylakex pipe.issued) $(raw alderlake only.big)" "r10e cpu_core/r112/"
}

a_file_of_another_kind_costs_only_itself() {
	afresh
	cp -R data/linux "$work"
	echo '{"Groups": {"A": "b"}, "Version": 3}' >"$work/linux/x86/amdzen4/novel.json"
	echo '[1, "two", {"ArchStdEvent": "NOWHERE"}]' >"$work/linux/arm64/arm/cortex-a53/odd.json"
	exits 0 rawpmu events import "$work/linux"
	contains "$output" NOWHERE
	equal "$(raw amdzen4 op_cache.all) $(raw cortex-a53 shared_name)" "r20000078f r8123"
}

a_standard_event_may_be_only_in_the_store() {
	afresh
	rawpmu events import data/linux
	echo '[{"ArchStdEvent": "SHARED_NAME"}, {"EventName": "MINE", "EventCode": "0x77"}]' \
		>"$work/mine.json"
	exits 0 rawpmu events import --model cortex-a72 "$work/mine.json"
	equal "$(raw cortex-a72 mine)" r77
}

rows_of_names_and_codes() {
	afresh
	printf '\357\273\277name,config\r\nmine.one, 0x1c2\r\n\r\n"mine.two",0x1b7,0x10001\r\n' \
		>"$work/mine.csv"
	rawpmu events import --model haswell "$work/mine.csv"
	equal "$(rawpmu encode --perf --model haswell MINE.ONE mine.two | xargs)" \
		"cpu/event=0xc2,umask=0x1/ cpu/event=0xb7,umask=0x1,offcore_rsp=0x10001/"
	printf 'name,config1,config\nmine.two,0x10001,0x1b7\n' >"$work/mine.csv"
	exits 1 rawpmu events import --model haswell "$work/mine.csv"
	contains "$output" "mine.csv:1: put the columns in the order"
}

the_socket_clock_has_its_own_pmu() {
	afresh
	echo '{"Header": {}, "Events": [{"EventName": "UNC_CLOCK.SOCKET", "Unit": "NCU",
		"EventCode": "0x00", "UMask": "0x01", "Counter": "FIXED"}]}' >"$work/clock.json"
	rawpmu events import --model alderlake "$work/clock.json"
	rawpmu events import --model haswell "$work/clock.json"
	equal "$(rawpmu encode --perf --model alderlake unc_clock.socket)" uncore_clock/event=0xff/
	contains "$(rawpmu encode --perf --model haswell unc_clock.socket)" uncore_cbox
}

a_lookup_takes_every_state_of_the_line() {
	afresh
	echo '{"Header": {}, "Events": [{"EventName": "UNC_C_LLC_LOOKUP.DATA_READ", "Unit": "CBO",
		"EventCode": "0x34", "UMask": "0x03"}]}' >"$work/lookup.json"
	for model in jaketown:0x1f ivytown:0x3f haswellx:0x7f; do
		rawpmu events import --model "${model%:*}" "$work/lookup.json"
		equal "$(rawpmu encode --perf --model "${model%:*}" unc_c_llc_lookup.data_read)" \
			"uncore_cbox/event=0x34,umask=0x3,filter_state=${model#*:}/"
	done
}

cobalt_100_is_a_neoverse_n2() {
	afresh
	echo '[{"EventName": "MINE", "EventCode": "0x4321"}]' >"$work/mine.json"
	rawpmu events import --model neoverse-n2 "$work/mine.json"
	exits 0 rawpmu encode --json --model 0x000000006d0fd490 mine
	contains "$output" neoverse-n2
}

limits() {
	afresh
	truncate -s $((64 * 1024 * 1024 + 1)) "$work/huge.json"
	exits 1 rawpmu events import "$work/huge.json"
	contains "$output" "larger than 64 MiB"
	{
		echo '['
		yes '{},' | head -n 2000001
	} >"$work/crowded.json"
	exits 1 rawpmu events import "$work/crowded.json"
	contains "$output" "over 2000000 objects"
	for depth in 29 30; do
		printf '{"Events": [{"EventName": "A", "EventCode": 1, "x": %s1%s}]}' \
			"$(printf "%${depth}s" | tr ' ' '[')" "$(printf "%${depth}s" | tr ' ' ']')" \
			>"$work/$depth.json"
	done
	exits 0 rawpmu events import "$work/29.json"
	exits 1 rawpmu events import "$work/30.json"
	contains "$output" "deeper than 32"
}

other_things_are_named() {
	afresh
	exits 1 rawpmu events import "$work/absent"
	contains "$output" "No such file"
	ln -s . "$work/loop"
	exits 1 rawpmu events import "$work"
	contains "$output" "holds no events"
	iconv -t UTF-16 data/intel/BIG/old.json >"$work/wide.json"
	exits 1 rawpmu events import "$work/wide.json"
	contains "$output" "UTF-16"
	[ ! -e "$RAWPMU_EVENTS_DIR" ]
}

for case in the_vendor_wins_in_either_order importing_again_replaces parts_of_a_tree_add_up \
	a_lone_file_finds_its_cpu own_files_are_for_this_cpu_or_the_named_one limits \
	other_things_are_named a_file_of_another_kind_costs_only_itself \
	a_standard_event_may_be_only_in_the_store rows_of_names_and_codes \
	the_socket_clock_has_its_own_pmu a_lookup_takes_every_state_of_the_line \
	cobalt_100_is_a_neoverse_n2; do
	check $case $case
done
check "byte-order marks and CRLF" respelt '*.*' '1s/^/\xef\xbb\xbf/; s/$/\r/'
check "spaces and empty rows in maps" respelt '*.csv' 's/,/ , /g; s/$/ \n\n,,,/'
check "quotes and semicolons in maps" respelt '*.csv' '/^#/!{s/,/";"/g; s/.*/"&"/}'
check "other types in maps" respelt '*.csv' 's/,core/,Core events/'
check "ids in lower case" respelt '*.csv' 's/^[^,]*/\L&/; s/0x0+410/0X410/'
check "numbers spelt otherwise" respelt '*.json' \
	's/"0x0E"/14/g; s/"0x01"/" 0X001"/g; s/"Invert": "1"/"invert": true/; s/"10"/10.0/; s/"0,2,3"/[0, 2, 3]/'
check "a cut-off file" refused BIG/server.json '8,99d' ":8:1: the file ends too soon"
check "a syntax error" refused BIG/server.json '5s/,/ /' ":5:"
check "a code too wide" left_out BIG/server.json 's/0xCD/0x1CD/' \
	": entry 12 (SLOW.OVER_4): EventCode '0x1CD' is too wide"
check "hex without 0x" left_out BIG/server.json 's/0xCD/CD/' ": entry 12 (SLOW.OVER_4): EventCode 'CD'"
check "a negative number" left_out BIG/server.json 's/"10"/-1/' ": entry 4"
check "a name with two meanings" left_out BIG/server.json 's/PIPE.S"/pipe.issued"/' \
	": pipe.issued is defined twice"
check "a bad id" left_out mapfile.csv 's/6-1E/six/' ":6: 'GenuineIntel-six'"
check "a short row" left_out mapfile.csv '7s/,core.*//' ":7: the row needs"
check "a path out of the tree" left_out mapfile.csv 's,/BIG/old,/../old,' ":6: the row needs the path"
finish
