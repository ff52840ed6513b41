#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Where stores lie, and what becomes of damaged ones.

. ./setup.sh

# spoil OFFSET
spoil() {
	printf '\125\252' | dd of="$RAWPMU_EVENTS_DIR/events.store" bs=1 seek="$1" conv=notrunc
}

the_users_store_is_below_home() {
	afresh
	unset RAWPMU_EVENTS_DIR
	export HOME="$work"
	rawpmu events import data/intel
	[ -f "$work/.local/share/rawpmu/events.store" ]
	equal "$(raw skylakex pipe.s)" r20e
	XDG_DATA_HOME=$work/data rawpmu events import data/arm
	[ -f "$work/data/rawpmu/events.store" ]
	rawpmu events clear
	exits 1 raw skylakex pipe.s
}

damage_is_told_and_mended() {
	afresh
	rawpmu events import data/intel/BIG/server.json data/arm/pmu/cortex-a53.json
	spoil "$(grep -abo PIPE.EDGES "$RAWPMU_EVENTS_DIR/events.store" | cut -d: -f1)"
	exits 1 raw skylakex pipe.s
	contains "$output" "events.store is damaged"
	equal "$(raw skylakex cycles:u)" r3c:u
	exits 1 rawpmu events status
	exits 0 rawpmu events import data/intel
	contains "$output" events.store.damaged
	equal "$(raw skylakex pipe.s) $(raw cortex-a53 disputed)" "r20e re1"
}

a_newer_format_is_left_alone() {
	afresh
	rawpmu events import data/arm
	spoil 16
	exits 1 rawpmu events import data/intel
	contains "$output" "upgrade rawpmu"
}

a_full_disk_changes_nothing() {
	afresh
	rawpmu events import data/arm
	exits 1 sh -c 'ulimit -f 4; exec rawpmu events import data'
	contains "$output" "it is unchanged"
	equal "$(ls "$RAWPMU_EVENTS_DIR") $(raw cortex-a53 disputed)" "events.store re1"
}

a_store_keeps_its_link_and_its_mode() {
	afresh
	mkdir -p "$RAWPMU_EVENTS_DIR"
	ln -s ../../elsewhere "$RAWPMU_EVENTS_DIR/events.store"
	rawpmu events import data/arm
	chmod 660 "$work/elsewhere"
	rawpmu events import data/intel
	equal "$(readlink "$RAWPMU_EVENTS_DIR/events.store")" ../../elsewhere
	equal "$(stat -c %a "$work/elsewhere") $(cd "$work" && echo *)" "660 elsewhere new"
	equal "$(raw skylakex pipe.s) $(raw cortex-a53 disputed)" "r20e re1"
	rm "$work/elsewhere"
	mkfifo "$work/elsewhere"
	exits 1 rawpmu events clear
	[ -p "$work/elsewhere" ]
}

imports_and_readers_overlap() {
	afresh
	rawpmu events import data/arm
	for tree in intel/BIG intel/HYBRID linux/x86 linux/arm64; do
		rawpmu events import "data/$tree" &
	done
	for _ in 1 2 3 4 5 6 7 8; do
		equal "$(raw cortex-a53 disputed)" re1
	done
	wait
	equal "$(raw skylakex pipe.s pipe.only_in_linux | xargs)" "r20e r198"
	equal "$(raw alderlake only.big) $(raw cortex-a53 own_stall)" "cpu_core/r112/ re5"
}

eventmap_is_a_file_or_an_id() {
	afresh
	echo '[{"EventName": "MINE", "EventCode": "0x12"}]' >"$work/mine.json"
	contains "$(EVENTMAP=$work/mine.json rawpmu encode --raw mine)" r12
	rawpmu events import data/linux
	equal "$(EVENTMAP=AuthenticAMD-25-11 rawpmu encode --raw op_cache.all)" r20000078f
	exits 1 env EVENTMAP=nowhere rawpmu encode mine
	contains "$output" "EVENTMAP is not a readable file"
}

jevents_cache_is_read() {
	afresh
	unset JEVENTS_CACHEDIR
	export HOME="$work"
	cache=$work/.cache/pmu-events
	mkdir -p "$cache"
	cp data/intel/mapfile.csv "$cache"
	cp data/intel/BIG/server.json "$cache/GenuineIntel-6-55-4-core.json"
	cp data/intel/BIG/uncore.json "$cache/GenuineIntel-6-55-uncore.json"
	cp data/intel/HYBRID/small.json "$cache/GenuineIntel-6-97-hybridcore-Atom.json"
	equal "$(raw skylakex pipe.s) $(raw alderlake both.sides)" "r20e cpu_atom/r222/"
	contains "$(rawpmu encode -m skylakex unc_box.ticks)" uncore_ubox
	rawpmu events import "$cache"
	rm -r "$cache"
	equal "$(raw skylakex pipe.s) $(raw alderlake both.sides)" "r20e cpu_atom/r222/"
}

for case in the_users_store_is_below_home damage_is_told_and_mended a_newer_format_is_left_alone \
	a_full_disk_changes_nothing a_store_keeps_its_link_and_its_mode imports_and_readers_overlap \
	eventmap_is_a_file_or_an_id jevents_cache_is_read; do
	check $case $case
done
finish
