# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
. ../common/tap.sh

# check_releases CASE...: runs each case for each release, whose programs are in the folder $old.
check_releases() {
	for old in "$PWD"/release-*; do
		for case; do
			check "${old##*-}: $case" "$case"
		done
	done
	finish
}
