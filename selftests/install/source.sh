# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
. ../common/tap.sh

# shellcheck disable=SC2034 # for the tests
here=$RAWPMU_SOURCE/selftests/install

# Runs make as a user would, but builds in the scratch folder.
build() {
	make -s -j"$(nproc)" -C "$RAWPMU_SOURCE" O="$scratch/build" "$@"
}

# works COMMAND...: it is the program in project/, and it has counted
works() {
	exits 0 "$@"
	contains "$output" "page-faults by the"
}
