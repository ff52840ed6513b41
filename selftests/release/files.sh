#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Today's command opens what a release wrote, and still writes every JSON field that it did.
. ./releases.sh
: "${old:=}"

data=$RAWPMU_SOURCE/selftests/events/data
export RAWPMU_EVENTS_DIR="$scratch/store" LD_LIBRARY_PATH="$RAWPMU_BUILD"

# Each path that leads to a value, with the value's type.
fields() {
	jq -r 'paths(scalars) as $path
		| ($path | map(strings) | join(".")) + " " + (getpath($path) | type)' | sort -u
}

# keeps_fields ARGUMENT...
keeps_fields() {
	"$old/rawpmu-static" "$@" | fields >"$scratch/old.fields"
	[ -s "$scratch/old.fields" ] || fail "no fields from: $*"
	for command in rawpmu "$old/rawpmu"; do
		equal "$("$command" "$@" | fields | comm -23 "$scratch/old.fields" -)" ""
	done
}

the_store_opens_whole() {
	rm -rf "$RAWPMU_EVENTS_DIR"
	"$old/rawpmu-static" events import "$data/intel" "$data/linux" "$data/arm"
	cp "$RAWPMU_EVENTS_DIR/events.store" "$scratch/before"
	for model in skylakex alderlake amdzen4 cortex-a53; do
		"$old/rawpmu-static" list --names --model "$model" >"$scratch/names"
		[ -s "$scratch/names" ] || fail "no events for $model"
		equal "$(rawpmu list --names --model "$model" | grep -vxFf - "$scratch/names")" ""
	done
	equal "$(rawpmu encode --raw --model skylakex pipe.s)" r20e
	cmp "$RAWPMU_EVENTS_DIR/events.store" "$scratch/before"
}

results_compare() {
	set -- stat -r 3 -e page-faults --json
	"$old/rawpmu-static" "$@" -o "$scratch/old.json" true
	"$old/rawpmu-static" "$@" -o "$scratch/old.json" --append true
	exits 0 rawpmu compare "$scratch/old.json" "$scratch/old.json"
	contains "$output" page-faults
	rawpmu "$@" -o "$scratch/slow.json" dd if=/dev/zero of=/dev/null bs=64M count=1
	exits 1 rawpmu compare --fail-above 10% -e page-faults "$scratch/old.json" "$scratch/slow.json"
}

json_fields_stay() {
	keeps_fields stat -r 2 -e page-faults,task-clock -M cpus-utilized --name n --json -o - true
	keeps_fields encode --json --model skylakex cycles:u pipe.s
	keeps_fields decode --json --model skylakex 0x3c
	keeps_fields list --json --model cortex-a53
	keeps_fields events status --json
	keeps_fields compare --json "$scratch/old.json" "$scratch/old.json"
}

check_releases the_store_opens_whole results_compare json_fields_stay
