#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Names on a running kernel, and the stores of several users.

. ../common/tap.sh

cp /etc/passwd "$scratch/passwd"
echo "events:x:4004:4004::$scratch/home:/bin/sh" >>/etc/passwd

# as_user COMMAND
as_user() {
	su events -c "PATH=$PATH; $1"
}

the_kernels_aliases_agree_with_ours() {
	need perf
	checked=0
	for alias in /sys/bus/event_source/devices/cpu/events/[bi]* \
		/sys/bus/event_source/devices/armv*/events/*; do
		[ -f "$alias" ] || continue
		ours=$(rawpmu encode --raw "${alias##*/}")
		theirs=$(rawpmu encode --raw "cpu/$(cat "$alias")/")
		equal "$ours" "$theirs"
		checked=$((checked + 1))
	done
	[ "$checked" -ge 2 ]
}

usable_events_open() {
	need perf
	rawpmu encode --test cycles instructions:u
	contains "$(rawpmu list --usable --names cycles)" cycles
}

paranoid_level_4_is_named() {
	need perf
	before=$(cat /proc/sys/kernel/perf_event_paranoid)
	echo 4 >/proc/sys/kernel/perf_event_paranoid
	listing=$(as_user "rawpmu list instructions") || :
	echo "$before" >/proc/sys/kernel/perf_event_paranoid
	contains "$listing" "Known, but not usable here"
	contains "$listing" "perf_event_paranoid at 4"
}

sudo_finds_the_users_events() {
	mkdir -p "$scratch/home/.local/share"
	cp -R format-1 "$scratch/home/.local/share/rawpmu"
	equal "$(as_user "HOME=$scratch/home rawpmu encode -r -m skx pipe.s")" r20e
	exits 1 rawpmu encode -r -m skx pipe.s
	equal "$(SUDO_USER=events rawpmu encode -r -m skx pipe.s)" r20e
}

every_user_reads_the_systems_store() {
	echo '[{"EventName": "EVERYONES", "EventCode": "0x12"}]' >"$scratch/all.json"
	exits 1 as_user "rawpmu events import --system -m skx $scratch/all.json"
	contains "$output" "use sudo"
	(umask 077 && rawpmu events import --system -m skx "$scratch/all.json")
	found=$(as_user "HOME=$scratch/home rawpmu encode -r -m skx everyones pipe.s") || :
	rm -r /var/lib/rawpmu
	equal "$(echo "$found" | xargs)" "r12 r20e"
}

# Not on the host, where the sanitizers cannot start under such a limit.
an_import_that_runs_out_of_memory_says_so() {
	need x86 no-perf
	{
		echo '['
		yes '{"EventName": "A", "EventCode": "1"},' | head -n 100000
		echo '{}]'
	} >"$scratch/large.json"
	for kib in 40000 60000 80000; do
		exits 1 sh -c "ulimit -v $kib; exec rawpmu events import -m skx $scratch/large.json"
		contains "$output" memory
	done
}

for case in the_kernels_aliases_agree_with_ours usable_events_open paranoid_level_4_is_named \
	sudo_finds_the_users_events every_user_reads_the_systems_store \
	an_import_that_runs_out_of_memory_says_so; do
	check $case $case
done
cp "$scratch/passwd" /etc/passwd
finish
