#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
set -e

user_access=/proc/sys/kernel/perf_user_access
if [ -e $user_access ]; then
	trap 'echo "$found" >$user_access' EXIT
	found=$(cat $user_access)
	echo 1 >$user_access
fi

./samples perf
insmod "$RAWPMU_MODULES/rawpmu.ko"
./samples direct
rmmod rawpmu
