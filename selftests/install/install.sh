#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2046 # pkg-config's words are meant to be split
#
# make install, users' programs against what it installed, and make uninstall.
. ./source.sh

prefix=$scratch/prefix
stage="$scratch/staged here"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" CFLAGS=-O0

files() {
	find "$@" ! -type d | sort
}

writes_only_under_the_prefix() {
	umask 077
	build install DESTDIR="$stage" PREFIX="$prefix" LIBDIR="$prefix/lib64"
	[ ! -e "$prefix" ]
	equal "$(files "$stage")" "$(files "$stage$prefix")"
	equal "$(find "$stage" ! -perm -044)" ""
	equal "$(grep -rlF "$stage" "$stage")" ""
	grep -qx "libdir=$prefix/lib64" "$stage$prefix/lib64/pkgconfig/rawpmu.pc"
	build install PREFIX="$prefix"
}

# with_pkg_config COMPILER SOURCE
with_pkg_config() {
	$1 "$here/project/$2" -o "$scratch/shared" $(pkg-config --cflags --libs rawpmu)
	works env LD_LIBRARY_PATH="$prefix/lib" "$scratch/shared"
	contains "$(readelf -d "$scratch/shared")" librawpmu.so.0
	$1 "$here/project/$2" -o "$scratch/static" -Wl,--as-needed -l:librawpmu.a \
		$(pkg-config --static --cflags --libs rawpmu)
	works "$scratch/static"
}

# With the README's own command, and nothing added to its text.
readme_program_builds() {
	cd "$scratch"
	# shellcheck disable=SC2016 # The backquotes are Markdown's.
	sed -n '/^```c$/,/^```$/{/^```/!p}' "$RAWPMU_SOURCE/README.md" >app.c
	# shellcheck disable=SC2016
	command=$(sed -n 's/.*`\(cc app.c [^`]*\)`.*/\1/p' "$RAWPMU_SOURCE/README.md")
	equal "$(sh -c "$command" 2>&1)" ""
	contains "$(readelf -d a.out)" librawpmu.so.0
}

with_cmake() {
	cmake -S "$here/project" -B "$scratch/cmake" -DCMAKE_PREFIX_PATH="$prefix"
	cmake --build "$scratch/cmake" -j "$(nproc)"
	for program in c-rawpmu c-static cpp-rawpmu cpp-static; do
		works "$scratch/cmake/count-$program"
	done
	"$scratch/cmake/old"
}

headers_stand_alone() {
	for header in "$prefix"/include/rawpmu.h "$prefix"/include/*/*.h; do
		case $header in */armpmu*) continue ;; esac
		for compiler in "gcc -std=c11 -xc" "g++ -std=c++17 -xc++"; do
			echo "int declaration;" | $compiler -include "$header" -Wall -Wextra -pedantic \
				-Werror -fsyntax-only $(pkg-config --cflags rawpmu rawpmu-likwid) -
		done
	done
}

# peers_markers_build NAME REGION
peers_markers_build() {
	cc -Wall -Werror -I"$RAWPMU_SOURCE/selftests/common" "$RAWPMU_SOURCE/selftests/regions/$1.c" \
		-o "$scratch/$1" $(pkg-config --cflags --libs "rawpmu-$1")
	exits 0 env LD_LIBRARY_PATH="$prefix/lib" "$prefix/bin/rawpmu" regions -x, "$scratch/$1"
	contains "$output" "$2"
}

the_command_finds_its_hooks() {
	echo 'int main(void) { return 0; }' | cc -finstrument-functions -xc - -o "$scratch/hooked"
	exits 0 "$prefix/bin/rawpmu" regions -x, "$scratch/hooked"
	contains "$output" "main,1,"
}

# The manual's own text, with an event that needs no counter.
python_reads() {
	# shellcheck disable=SC2016 # The backquotes are Markdown's.
	sed -n '/^```python$/,/^```$/{/^```/!p}' "$RAWPMU_SOURCE/docs/languages.md" |
		sed s/instructions/duration_time/ >"$scratch/read.py"
	[ "$(LD_LIBRARY_PATH=$prefix/lib python3 "$scratch/read.py")" -gt 0 ]
}

jevents_programs_build() {
	g++ -Wall -Werror "$here/project/old.cpp" -o "$scratch/old" \
		$(pkg-config --cflags --libs rawpmu-jevents)
	LD_LIBRARY_PATH=$prefix/lib "$scratch/old"
	# Their own functions may have any name that jevents leaves free.
	equal "$(nm -g --defined-only "$prefix/lib/librawpmu-jevents.a" | awk 'NF == 3 { print $3 }' |
		while read -r symbol; do
			grep -qw "$symbol" "$prefix"/include/rawpmu-jevents/* || echo "$symbol"
		done | grep -v ^rp_)" ""
}

older_names_collide_with_nothing() {
	equal "$(find "$prefix/bin" "$prefix/include" -mindepth 1 -maxdepth 1 ! -name 'rawpmu*')" ""
	for name in addr jstat jestat evt2raw showevent listevents event-rmap; do
		contains "$("$prefix/bin/rawpmu-$name" --help)" "${name#j}"
		equal "$("$prefix/lib/rawpmu/bin/$name" --help)" "$("$prefix/bin/rawpmu-$name" --help)"
	done
}

exports_are_the_version_scripts() {
	equal "$(nm -D --defined-only "$prefix/lib/librawpmu.so" |
		awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)" \
		"$(sed -n 's/^\t\([a-z_0-9]*\);/\1/p' "$RAWPMU_SOURCE/lib/librawpmu.map" | sort)"
}

everything_has_a_man_page() {
	cd "$prefix/share/man"
	for function in $(nm -D --defined-only ../../lib/librawpmu.so | awk '$2 == "T" { print $3 }') \
		rawpmu_read; do
		[ -e "man3/${function%%@*}.3" ] || fail "$function has no kernel-doc comment"
	done
	for name in $(../../bin/rawpmu --help | awk '/^  [a-z]/ { print "rawpmu-" $1 }') \
		$(ls ../../bin); do
		grep -q '^\.SH SYNOPSIS' "man1/$name.1"
	done
	page=$(groff -man -Tascii -P-cbou man3/rawpmu.hpp.3)
	contains "$page" "plan &add_thread(int tid = 0)"
	equal "$(echo "$page" | grep -c 'detail::')" 0
	equal "$(groff -man -ww -z man?/* 2>&1)" ""
	page=$(groff -man -Tascii -P-cbou man3/rawpmu_open.3 man1/rawpmu-addr.1 | tr -s ' \n' ' ')
	contains "$page" "int rawpmu_open(struct rawpmu_set **set, const char *events, const"
	contains "$page" "#define RAWPMU_MULTIPLEX"
	contains "$page" "-c, --period N take one event in N"
}

uninstall_leaves_only_others_files() {
	touch "$prefix/lib/libother.so"
	build uninstall PREFIX="$prefix"
	equal "$(files "$prefix")" "$prefix/lib/libother.so"
	build uninstall DESTDIR="$stage" PREFIX="$prefix" LIBDIR="$prefix/lib64"
	equal "$(files "$stage")" ""
}

check "install writes only under the prefix" writes_only_under_the_prefix
check "C, by pkg-config" with_pkg_config gcc count.c
check "C++, by pkg-config" with_pkg_config "g++ -std=c++17" count.cpp
check "the README's program, as it is printed" readme_program_builds
check "C and C++, by CMake" with_cmake
check "each header stands alone, in strict C and C++" headers_stand_alone
check "programs for jevents build" jevents_programs_build
check "programs for LIKWID build" peers_markers_build likwid compute,5,
check "programs for PAPI build" peers_markers_build papi computation,1,
check "the command finds its hooks" the_command_finds_its_hooks
check "Python reads a counter" python_reads
check "the older tools' names collide with nothing" older_names_collide_with_nothing
check "the exports are those of the version script" exports_are_the_version_scripts
check "every function and command has a man page" everything_has_a_man_page
check "uninstall leaves only others' files" uninstall_leaves_only_others_files
finish
