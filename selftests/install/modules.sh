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

a_kernel_that_is_too_old() {
	mkdir "$scratch/linux"
	# As much of Linux 4.4's build as it takes to reach our Kbuild.
	cat >"$scratch/linux/Makefile" <<-'END'
		VERSION = 4
		PATCHLEVEL = 4
		src = $(M)/kmod
		include $(src)/Kbuild
	END
	exits 2 build KDIR="$scratch/linux"
	one_line "needs Linux 5.10 or later, and this is 4.4"
	[ -e "$scratch/build/librawpmu.so" ]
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
check "no kernel headers" no_headers
check "DKMS gets the sources, under this version" dkms_gets_only_sources
finish
