#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# User space with another compiler, and with another C library.
. ./source.sh

# builds_with COMPILER
builds_with() {
	rm -rf "$scratch/build"
	build user CC="$1" CFLAGS=-O0 WERROR=1
	contains "$("$scratch/build/rawpmu" encode --json r11)" '"0x11"'
	# shellcheck disable=SC2086 # the flags are several words
	$1 -I"$RAWPMU_SOURCE/lib/include" "$here/project/count.c" -o "$scratch/count" $LDFLAGS \
		-L"$scratch/build" -lrawpmu
	works env LD_LIBRARY_PATH="$scratch/build" "$scratch/count"
}

# musl-gcc sees none of the system's headers or libraries, so lend it those that are not glibc's.
with_musl() {
	lent=$scratch/lent triplet=$(gcc -print-multiarch)
	mkdir "$lent"
	cd /usr/include
	ln -s "$PWD/linux" "$PWD/asm-generic" "$PWD/$triplet/asm" "$PWD/libmnl" "$lent"
	ln -s "/usr/lib/$triplet"/libmnl.so* "/usr/lib/$triplet"/libjson-c.so* "$lent"
	ln -s fortify.so "$lent/$(readelf -l /bin/sh | sed -n 's,.*interpreter: .*/\(.*\)],\1,p')"
	musl-gcc -D_GNU_SOURCE -shared -fPIC "$here/fortify.c" -o "$lent/fortify.so"
	export CPPFLAGS="-idirafter $lent" \
		LDFLAGS="-L$lent -Wl,-rpath,$lent,--disable-new-dtags,--allow-shlib-undefined,--no-as-needed $lent/fortify.so"
	builds_with musl-gcc
	contains "$(readelf -l "$scratch/count")" ld-musl
}

check "clang" builds_with clang
check "musl" with_musl
finish
