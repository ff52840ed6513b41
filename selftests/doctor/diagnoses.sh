#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Each case sets up a fault, checks that rawpmu doctor names it, and where it can applies the cure.
. ../common/tap.sh

module=$RAWPMU_MODULES/rawpmu.ko
installed=/lib/modules/$(uname -r)/updates/dkms
chmod 777 "$scratch"
export RAWPMU_EVENTS_DIR="$scratch/events"

# Leaves the report in $output, on one line, and the exit status in $status. As $user, if set.
examine() {
	status=0
	output=$(su "${user:-root}" -c "$(which rawpmu) doctor --json") || status=$?
	output=$(echo "$output" | tr -s ' \n' ' ')
}

# finds SEVERITY ID [PART OF THE CURE]
finds() {
	contains "$output" "\"id\": \"$2\", \"severity\": \"$1\""
	contains "${output#*\""$2"\"}" "${3:-}"
	[ "$1" = note ] || equal "$status" 1
}

lacks() {
	case $output in
	*"\"id\": \"$1\""*) fail "$1 in: $output" ;;
	esac
}

# works BACKEND READ-PATH
works() {
	equal "$status" 0
	equal "$(echo "$output" | grep -o "\"backend\": \"$1\", \"read_path\": \"$2\"" | wc -l)" "$(nproc)"
	contains "$output" '"loop": "passed", "cycles": "passed"'
}

# Gives each case the machine as it booted. Only the first differs for a 32-bit program.
afresh() {
	[ "$1" = not_loaded ] || need no-compat
	[ ! -d /sys/module/rawpmu ] || rmmod rawpmu
	rm -rf /lib/modules
	echo 2 2>/dev/null >/proc/sys/kernel/perf_event_paranoid || :
	"$@"
}

load() {
	insmod "$module"
	has follows || rawpmu access read
}

not_loaded() {
	need exact no-perf
	examine
	finds fault module-not-loaded "make modules KDIR="
	finds note no-event-files "rawpmu events update"
	if has compat; then
		finds fault kernel-is-64-bit CROSS_COMPILE
	else
		lacks kernel-is-64-bit
	fi
	mkdir -p "$installed"
	cp "$module" "$installed"
	exits 1 rawpmu doctor
	contains "$output" "The module is not loaded.
       modprobe rawpmu"
	load
	examine
	works direct register
	lacks module-not-loaded
	lacks reads-by-system-call
	has x86 || contains "$output" '"increment": "passed"'
	cost=${output#*\"read_instructions\": }
	[ "${cost%%,*}" -le 40 ]
}

built_for_another_kernel() {
	need pmu no-perf
	mkdir -p /lib/modules/5.0.0-old/extra "$installed" "/lib/modules/$(uname -r)/build"
	: >"/lib/modules/$(uname -r)/build/Makefile"
	: >/lib/modules/5.0.0-old/extra/rawpmu.ko.xz
	examine
	finds fault module-for-other-kernel "dkms autoinstall"
	contains "$output" "built for Linux 5.0.0-old"
	printf '\0vermagic=9.9.9 SMP\0' >"$installed/rawpmu.ko"
	examine
	contains "$output" "built for Linux 9.9.9"
}

# The real switch cannot be turned off again, and later tests load modules.
unsigned_where_signatures_are_required() {
	need pmu no-perf
	mkdir -p "$installed" "$scratch/modules/module/parameters"
	cp "$module" "$installed"
	echo Y >"$scratch/modules/module/parameters/sig_enforce"
	mount --bind "$scratch/modules" /sys/module
	trap 'umount /sys/module' EXIT
	examine
	finds fault module-unsigned mokutil
	echo '~Module signature appended~' >>"$installed/rawpmu.ko"
	examine
	finds fault module-key mokutil
	lacks module-unsigned
}

no_permission() {
	need exact no-perf
	load
	user=nobody
	examine
	finds fault no-permission "usermod -aG rawpmu"
	chgrp nogroup /dev/rawpmu
	chmod 660 /dev/rawpmu
	examine
	works direct register
}

no_device() {
	need exact no-perf
	insmod "$module"
	mv /dev/rawpmu /dev/elsewhere
	trap 'mv /dev/elsewhere /dev/rawpmu' EXIT
	examine
	finds fault no-device /dev/rawpmu
}

following() {
	need exact
	if has tracepoints; then
		way=tracepoints
	elif has arm no-arm64; then
		way=notifier
	elif has perf-events; then
		way=perf
	else
		way=none
	fi
	insmod "$module"
	examine
	equal "$status" 0
	contains "$output" "\"follows_by\": \"$way\""
	contains "$(rawpmu doctor)" "Tasks are "
	case $output in
	*modprobe* | *insmod* | *"load the module"*) fail "it advises what has been done: $output" ;;
	esac
}

cannot_follow() {
	need exact no-follows
	insmod "$module"
	examine
	works direct "system call"
	finds note no-tracepoints CONFIG_PERF_EVENTS
	finds note reads-by-system-call "'rawpmu access read'"
	rawpmu access read
	examine
	works direct register
	lacks reads-by-system-call
}

damaged_event_files() {
	need exact
	mkdir "$RAWPMU_EVENTS_DIR"
	trap 'rm -r "$RAWPMU_EVENTS_DIR"' EXIT
	seq 1000 >"$RAWPMU_EVENTS_DIR/events.store"
	examine
	finds note event-files-damaged "rawpmu events"
}

held_by_perf() {
	need exact perf
	insmod "$module"
	output=$(rawpmu stat --backend perf -a -e cycles -o /dev/null rawpmu doctor --json |
		tr -s ' \n' ' ')
	finds note pmu-held-by-perf
}

programmed() {
	need exact
	insmod "$module"
	rawpmu program -e instructions
	examine
	finds fault pmu-programmed "rawpmu program --clear"
	rawpmu program --clear
	examine
	equal "$status" 0
}

watchdog() {
	need watchdog no-hybrid
	insmod "$module"
	echo 1 >/proc/sys/kernel/nmi_watchdog
	trap 'echo 0 >/proc/sys/kernel/nmi_watchdog' EXIT
	examine
	finds note nmi-watchdog nmi_watchdog=0
	works perf register
	equal "$(cat /proc/sys/kernel/nmi_watchdog)" 1
}

# Only some kernels, Debian's among them, have a level 3.
paranoid() {
	need exact perf
	user=nobody
	echo 4 >/proc/sys/kernel/perf_event_paranoid
	examine
	finds "$([ "$status" = 0 ] && echo note || echo fault)" perf-event-paranoid paranoid=2
	contains "$output" "perf_event_paranoid is 4"
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	examine
	equal "$status" 0
	lacks perf-event-paranoid
}

user_access() {
	need exact perf-reads arm64
	examine
	finds note perf-user-access perf_user_access=1
	works perf "system call"
	echo 1 >/proc/sys/kernel/perf_user_access
	trap 'echo 0 >/proc/sys/kernel/perf_user_access' EXIT
	examine
	works perf register
	lacks perf-user-access
}

rdpmc_switch() {
	need perf x86 no-hybrid
	echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
	trap 'echo 1 >/sys/bus/event_source/devices/cpu/rdpmc' EXIT
	examine
	finds note rdpmc-off "echo 1"
	works perf "system call"
}

virtual_machine_without_a_pmu() {
	need no-pmu
	if has x86; then
		examine
		finds fault vm-without-pmu pmu=on
		lacks module-not-loaded
	fi
	insmod "$module"
	examine
	finds fault vm-without-pmu pmu=on
}

# QEMU gives its 32-bit virt machine no such node.
no_pmu_node() {
	need armv7 no-perf exact perf-events
	examine
	finds fault no-pmu-node "load the module"
	insmod "$module"
	examine
	finds note no-pmu-node "add a pmu node"
	works direct register
}

present_but_not_counting() {
	need frozen
	insmod "$module"
	examine
	finds fault not-counting debug
	contains "$output" '"increment": "failed"'
	exits 3 rawpmu stat --strict -x, -e cycles,r11 true
	equal "$(echo "$output" | grep -c '^<not counted>,')" 2
}

for case in not_loaded built_for_another_kernel unsigned_where_signatures_are_required \
	no_permission no_device following cannot_follow damaged_event_files held_by_perf programmed watchdog \
	paranoid user_access rdpmc_switch virtual_machine_without_a_pmu no_pmu_node \
	present_but_not_counting; do
	check "$case" afresh "$case"
done
rm -rf /lib/modules
finish
