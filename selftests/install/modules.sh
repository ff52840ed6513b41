#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Builds where the modules cannot be built. Nothing here touches the running kernel.
. ./source.sh

export CFLAGS=-O0

# one_line TEXT: make printed it, and besides its own remarks nothing else
one_line() {
	said=$(echo "$output" | grep -v '^make.*\(Error [0-9]\|directory\)')
	contains "$said" "$1"
	equal "$(echo "$said" | wc -l)" 1
}

# unfit_kernel MAJOR MINOR TEXT OPTION...: make says TEXT of such a kernel, and builds user space
unfit_kernel() {
	linux=$scratch/linux
	mkdir -p "$linux/include/config" "$linux/include/generated/uapi/linux"
	echo "#define LINUX_VERSION_CODE $(($1 << 16 | $2 << 8 | 9))" >"$linux/include/generated/uapi/linux/version.h"
	text=$3
	shift 3
	printf 'CONFIG_%s=y\n' "$@" >"$linux/include/config/auto.conf"
	# As much of Linux's build as it takes to reach our Kbuild.
	cat >"$linux/Makefile" <<-'END'
		objtree = .
		src = $(M)/kmod
		include $(src)/Kbuild
	END

	rm -f "$scratch/build/librawpmu.so.0"
	exits 0 build KDIR="$linux"
	one_line "$text"
	[ -e "$scratch/build/librawpmu.so" ]
	exits 2 build modules KDIR="$linux"
	one_line "$text"
	# DKMS and the boards' build systems start from the kernel's side.
	exits 2 make -s -C "$linux" M="$RAWPMU_SOURCE"
	one_line "$text"
}

a_kernel_that_is_too_old() {
	unfit_kernel 4 4 "needs Linux 4.9 or later, and this is 4.4" ARM64 MODULES MMU NET
	unfit_kernel 5 4 "needs Linux 5.10 or later, and this is 5.4" X86_64 MODULES MMU NET
}

a_kernel_that_lacks_something() {
	unfit_kernel 6 1 CONFIG_NET CPU_V7 MODULES MMU
	unfit_kernel 6 1 CONFIG_MODULES ARM64 MMU NET
	unfit_kernel 6 1 "x86-64, ARMv7 or ARMv8" CPU_V6 MODULES MMU NET
}

no_headers() {
	rm "$scratch/build/librawpmu.so.0"
	exits 0 build KVER=6.1.0-absent
	one_line "install linux-headers-6.1.0-absent"
	[ -e "$scratch/build/librawpmu.so" ]
	exits 2 build modules KVER=6.1.0-absent
	one_line "install linux-headers-6.1.0-absent"
}

dkms_gets_only_sources() {
	build install-module-sources DESTDIR="$scratch/root"
	version=$("$scratch/build/rawpmu" --version | cut -d' ' -f2)
	cd "$scratch/root/usr/src/rawpmu-$version"
	grep -qx "PACKAGE_VERSION=\"$version\"" dkms.conf
	equal "$(find kmod -type f | sort)" "$(git -C "$RAWPMU_SOURCE" ls-files -co --exclude-standard kmod | sort)"
}

check "a kernel that is too old" a_kernel_that_is_too_old
check "a kernel that lacks something" a_kernel_that_lacks_something
check "no kernel headers" no_headers
check "DKMS gets the sources, under this version" dkms_gets_only_sources
finish
