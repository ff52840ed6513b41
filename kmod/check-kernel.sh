#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# check-kernel.sh KDIR: says in one line why the modules cannot be built for a kernel, or nothing.

config=$1/include/config/auto.conf

refuse() {
	echo "$*"
	exit 1
}

has() {
	grep -qx "CONFIG_$1=y" "$config"
}

code=$(sed -n 's/^#define LINUX_VERSION_CODE //p' "$1/include/generated/uapi/linux/version.h" 2>/dev/null)
if [ ! -r "$config" ] || [ -z "$code" ]; then
	refuse "the kernel in $1 is not configured and built; run its 'make modules_prepare'"
fi
version=$((code >> 16)).$((code >> 8 & 255))

is_before() {
	[ "$code" -lt $(($1 << 16 | $2 << 8)) ]
}

if has X86_64; then
	! is_before 5 10 || refuse "on x86 rawpmu needs Linux 5.10 or later, and this is $version"
elif has ARM64 || has CPU_V7; then
	! is_before 4 9 || refuse "rawpmu needs Linux 4.9 or later, and this is $version"
else
	refuse "rawpmu needs a kernel for x86-64, ARMv7 or ARMv8"
fi
for option in MODULES MMU NET; do
	has $option || refuse "rawpmu needs a kernel with CONFIG_$option"
done
# Later kernels always have it.
if is_before 5 2 && ! has TRACEPOINTS && ! has ANON_INODES; then
	refuse "rawpmu needs a kernel with CONFIG_EPOLL, or another option that selects ANON_INODES"
fi
