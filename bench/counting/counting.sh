#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
set -e

user_access=/proc/sys/kernel/perf_user_access
if [ -e $user_access ]; then
	trap 'echo "$found" >$user_access' EXIT
	found=$(cat $user_access)
	echo 1 >$user_access
fi

./switches
# perf stays in the context switch for a second after its last event.
sleep 2
insmod "$RAWPMU_MODULES/rawpmu.ko"
./switches
rawpmu access all >/dev/null
./reads
rmmod rawpmu
