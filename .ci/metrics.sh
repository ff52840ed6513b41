#!/bin/sh
# SPDX-License-Identifier: MIT
#
# Holds every metric in the vendors' files to an evaluation of its formula, where those files lie in
# ../shared or in $RAWPMU_SHARED.
set -eu
cd "$(dirname "$0")/.."

shared=${RAWPMU_SHARED:-../shared}
if [ ! -d "$shared/event-data" ] || [ ! -d "$shared/metric-data" ]; then
	echo "1..0 # SKIP needs $shared/event-data and $shared/metric-data"
	exit 4
fi
shared=$(realpath "$shared")
scripts/need gcc pkgconf libjson-c-dev libmnl-dev python3
make -s -j"$(nproc)" user
build=$(realpath "${O:-build}")
# The linker puts each of the mock's functions in the real one's place.
mocked=$(sed -n 's/.*__wrap_\([a-z_]*\)(.*/-Wl,--wrap=\1/p' selftests/report/mock-set.h)
# shellcheck disable=SC2086 # a list of flags
cc -O2 -D_GNU_SOURCE -Ilib -Ilib/include selftests/report/evaluate.c $mocked "$build/librawpmu.a" \
	-lmnl -ljson-c -ldl -lm -o "$build/evaluate"
script=$PWD/selftests/report/metrics.py
cd "$build"
PATH=$build:$PATH PYTHONDONTWRITEBYTECODE=1 exec "$script" "$shared/event-data" "$shared/metric-data"
