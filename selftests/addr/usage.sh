#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Requests that are refused before anything is sampled.
. ../common/tap.sh

# refused STATUS CAUSE ARGUMENT...
refused() {
	status=$1 cause=$2
	shift 2
	exits "$status" rawpmu addr "$@"
	contains "$output" "$cause"
}

check "no target" refused 2 "nothing to profile"
check "two targets" refused 2 "target itself" -p 1 -a
check "an unknown pattern" refused 2 "stride, random, hot or chase" --workload zigzag
check "an unknown source" refused 2 "pebs, ibs, spe" --source lbr -- true
check "a size past the limit" refused 2 "from 8 to 1073741824" --workload hot --size 2G
check "a negative period" refused 2 "whole number" -c -1 -- true
check "a workload's option without one" refused 2 "goes with --workload" --size 1M -- true
check "a place that is no address" refused 2 "ADDRESS" --watch main -- true
check "a missing shared object" refused 1 "test_load" "$scratch/none.so"
check "a shared object without test_load" refused 1 "has no test_load" libm.so.6
check "a report that cannot be written" refused 1 "cannot write" -o "$scratch/no/such" -- true
finish
