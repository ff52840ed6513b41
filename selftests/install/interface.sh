#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The interface is as the baseline has it, and the check would notice if it were not.
. ./source.sh

# notices COMPLAINT FILE SED_SCRIPT
notices() {
	rm -rf "$scratch/tree"
	mkdir "$scratch/tree"
	cd "$RAWPMU_SOURCE"
	cp -R Makefile kmod lib packaging scripts tools util "$scratch/tree"
	cd "$scratch/tree"
	sed -i "$3" "$2"
	exits 2 make -s abi-check
	contains "$output" "$1"
}

growth_is_compatible() {
	notices "not held until" lib/include/rawpmu.h 's/^\tdouble scale;/& uint64_t more;/'
	case $output in *incompatible*) fail "$output" ;; esac
}

check "the interface holds" build abi-check
check "a symbol that is no longer exported" notices "incompatible: export rawpmu_reset" \
	lib/librawpmu.map /rawpmu_reset/d
check "a changed prototype" notices "incompatible: function rawpmu_size" \
	lib/include/rawpmu.h 's/size_t rawpmu_size/int rawpmu_size/'
check "a member that moves only on armhf" notices "incompatible: struct rawpmu_count.value" \
	lib/include/rawpmu.h 's/^\tuint64_t value;/char pad[8 - sizeof(long)]; &/'
check "a changed ioctl" notices "incompatible: constant RAWPMU_ADDR_RUN" \
	kmod/addr/uapi/rawpmu_addr.h 's/0x41/0x42/'
check "a stub's registers" notices "incompatible: call of a stub" \
	lib/include/rawpmu/read.h 's/"x14"/"x13"/'
check "a sized struct may grow" growth_is_compatible
finish
