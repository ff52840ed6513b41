#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Aliases, formats and PMU types, from a stand-in for sysfs.

. ./setup.sh

# words EVENT: each result's PMU, type, config and config1.
words() {
	rawpmu encode --json "$@" | jq -r '.[] | "\(.pmu) \(.type) \(.config) \(.config1)"' | xargs
}

machine() {
	export EVENTMAP="$1" SYSFS_PATH="$scratch/$1"
}

aliases_and_formats() {
	machine GenuineIntel-6-55-4
	pmu cpu 4 format/event=config:0-7 format/novel=config1:4-5,8 \
		events/mem-loads=event=0xcd,umask=0x1,ldlat=3
	pmu power 9 cpumask=0 format/event=config:0-7 format/domain=config1:0-3 \
		events/energy-pkg=event=0x02 events/energy-pkg.unit=Joules 'events/part=event=1,domain=?'
	equal "$(words MEM-LOADS:u)" "cpu 4 0x1cd 0x3"
	equal "$(words cpu/mem-loads,ldlat=30/)" "cpu 4 0x1cd 0x1e"
	equal "$(words cpu/event=mem-loads/)" "cpu 4 0x1cd 0x3"
	equal "$(words cpu/event=1,novel=7/)" "cpu 4 0x1 0x130"
	equal "$(words energy-pkg power/part,domain=2/)" "power 9 0x2 0x0 power 9 0x1 0x2"
	equal "$(rawpmu list --names energy)" power/energy-pkg/
	exits 1 rawpmu encode cpu/novel=8/
	exits 1 rawpmu encode power/part/
	contains "$output" "needs a value for domain"
}

uncore_instances() {
	machine GenuineIntel-6-55-3
	for number in 10 2; do
		pmu "uncore_cha_$number" "2$number" cpumask=0,28 format/event=config:0-7 \
			format/umask=config:8-15,32-57 format/thresh=config:24-31
	done
	pmu uncore_upi_0 30 cpumask=0 format/event=config:0-7 format/umask=config:8-15
	equal "$(words unc_home.reads)" \
		"uncore_cha_2 22 0xc817fe00000135 0x0 uncore_cha_10 210 0xc817fe00000135 0x0"
	equal "$(words cha_2/unc_home.reads,umask=2/)" "uncore_cha_2 22 0x235 0x0"
	equal "$(words uncore_cha_10/event=1/c1)" "uncore_cha_10 210 0x1000001 0x0"
	equal "$(words unc_box.ticks)" "uncore_ubox null null null"
	exits 1 rawpmu encode unc_link.flits
	contains "$output" "too wide"
}

hybrid_types() {
	machine GenuineIntel-6-97-2
	pmu cpu_core 4 cpus=0-3
	pmu cpu_atom 10 cpus=4-7 events/topdown-retiring=event=0xc2
	equal "$(words both.sides)" "cpu_core 4 0x111 0x0 cpu_atom 10 0x222 0x0"
	equal "$(words instructions)" "cpu_core 0 0x400000001 0x0 cpu_atom 0 0xa00000001 0x0"
	equal "$(words topdown-retiring)" "cpu_atom 10 0xc2 0x0"
}

a_pi_3_is_an_a53_whatever_its_pmu_is_called() {
	machine 0x410fd034
	pmu armv7_cortex_a7 8 cpus=0-3 format/event=config:0-7
	equal "$(words own_stall)" "armv7_cortex_a7 8 0xe5 0x0"
	equal "$(rawpmu encode --json own_stall | jq -r '.[].core')" cortex-a53
}

chips_events_need_their_pmu() {
	machine 0x410fd0c0
	pmu mesh_0 11 cpumask=0 identifier=43c00 format/eventid=config:16-26 format/type=config:0-15
	exits 1 rawpmu encode mesh_miss
	pmu mesh_0 11 identifier=43602
	equal "$(words mesh_miss)" "mesh_0 11 0x10005 0x0"
	equal "$(rawpmu list --names mesh)" mesh_miss
}

tracepoints() {
	mkdir -p "$SYSFS_PATH/kernel/tracing/events/sched/sched_switch"
	echo 316 >"$SYSFS_PATH/kernel/tracing/events/sched/sched_switch/id"
	equal "$(words sched:sched_switch:k)" "tracepoint 2 0x13c 0x0"
	mkdir "$SYSFS_PATH/kernel/tracing/events/sched/sched_waking"
	echo 317 >"$SYSFS_PATH/kernel/tracing/events/sched/sched_waking/id"
	equal "$(words 'sched:*')" "tracepoint 2 0x13c 0x0 tracepoint 2 0x13d 0x0"
	equal "$(words 's?hed:*wak*')" "tracepoint 2 0x13d 0x0"
	exits 1 rawpmu encode 'sched:x*'
}

# The stepping alone tells these two apart.
stepping_7_is_cascade_lake() {
	for row in 4:skylakex 5:cascadelakex 7:cascadelakex; do
		machine "GenuineIntel-6-55-${row%:*}"
		equal "$(rawpmu encode --json cycles | jq -r '.[].core')" "${row#*:}"
	done
	exits 1 rawpmu encode pipe.issued
	contains "$output" "belongs to skylakex"
}

for case in stepping_7_is_cascade_lake aliases_and_formats uncore_instances hybrid_types \
	a_pi_3_is_an_a53_whatever_its_pmu_is_called chips_events_need_their_pmu tracepoints; do
	check $case $case
done
finish
