#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# User space with another compiler, and with another C library.
. ./source.sh

# builds_with COMPILER VARIABLE=VALUE...
builds_with() {
	compiler=$1
	shift
	rm -rf "$scratch/build"
	build user CC="$compiler" CFLAGS=-O0 WERROR=1 "$@"
	contains "$("$scratch/build/rawpmu" encode r11)" 0x11
	$compiler -I"$RAWPMU_SOURCE/lib/include" "$here/project/count.c" -o "$scratch/count" \
		-L"$scratch/build" -lrawpmu
	works env LD_LIBRARY_PATH="$scratch/build" "$scratch/count"
}

with_musl() {
	root=$(PYTHONPATH=$here/../vm python3 "$here/musl.py")
	export PKG_CONFIG_LIBDIR="$root/lib/pkgconfig"
	builds_with musl-gcc CPPFLAGS="-idirafter $root/include"
	contains "$(readelf -l "$scratch/count")" ld-musl
	# Debian has no static libmnl, so this is the one program that is static throughout.
	build install CC=musl-gcc PREFIX="$scratch/prefix"
	# shellcheck disable=SC2046 # pkg-config's words are meant to be split
	musl-gcc -static "$here/project/count.c" -o "$scratch/count" \
		$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --static --cflags --libs rawpmu)
	works "$scratch/count"
}

check "clang" builds_with clang
check "musl" with_musl
finish
