#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Today's headers and exports hold all that a release's did, whatever packaging/abi.txt says.
. ./releases.sh
: "${old:=}"

unpack() {
	rm -rf "$scratch/tree"
	git -C "$RAWPMU_SOURCE" archive --prefix=tree/ "${old##*-}" | tar -x -C "$scratch"
}

compare() {
	make -s -C "$RAWPMU_SOURCE" abi-compare TREE="$scratch/tree"
}

the_interface_holds() {
	unpack
	compare
}

a_loss_would_be_noticed() {
	unpack
	sed -i 's/"x14"/"x13"/' "$scratch/tree/lib/include/rawpmu/read.h"
	echo '#define RAWPMU_WITHDRAWN 1' >>"$scratch/tree/lib/include/rawpmu/api.h"
	exits 2 compare
	contains "$output" "incompatible: call of a stub"
	contains "$output" "incompatible: constant RAWPMU_WITHDRAWN"
}

check_releases the_interface_holds a_loss_would_be_noticed
