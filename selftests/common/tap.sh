# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# TAP for shell tests. Write each case as a function, run it with check, and end with finish.

tap_common=$PWD/../common
tap_count=0
tap_failed=0
tap_folder=$(mktemp -d)
scratch=$tap_folder/scratch
mkdir "$scratch"
chmod 755 "$tap_folder"
trap 'rm -rf "$tap_folder"' EXIT
echo "TAP version 13"

# check NAME COMMAND...: one case, in a subshell that stops at the first command that fails.
check() {
	tap_name=$1
	shift
	tap_count=$((tap_count + 1))
	: >"$tap_folder/skip"
	# As a condition, the subshell would ignore set -e.
	set +e
	(
		set -e
		"$@"
	) >"$tap_folder/output" 2>&1
	tap_status=$?
	if [ "$tap_status" != 0 ]; then
		tap_failed=1
		awk '{ print "# " $0 }' "$tap_folder/output"
		echo "not ok $tap_count $tap_name"
	elif read -r tap_missing <"$tap_folder/skip"; then
		echo "ok $tap_count $tap_name # SKIP needs $tap_missing"
	else
		echo "ok $tap_count $tap_name"
	fi
}

finish() {
	echo "1..$tap_count"
	exit "$tap_failed"
}

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

# has FEATURE...: whether the machine has them all. One that starts with no- must be absent.
has() {
	tap_missing=$("$tap_common/has-feature" "$@") && return
	[ -n "$tap_missing" ] || fail "cannot tell whether this machine has $*"
	return 1
}

# need FEATURE...: skip this case unless the machine has them all.
need() {
	has "$@" && return
	echo "$tap_missing" >"$tap_folder/skip"
	exit 0
}

# equal GOT WANTED
equal() {
	[ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# contains TEXT PART
contains() {
	case $1 in
	*"$2"*) ;;
	*) fail "no '$2' in: $1" ;;
	esac
}

# exits STATUS COMMAND...: the command ends with that status. What it printed is left in $output.
exits() {
	tap_wanted=$1
	shift
	tap_status=0
	output=$("$@" 2>&1) || tap_status=$?
	[ "$tap_status" = "$tap_wanted" ] ||
		fail "status $tap_status, not $tap_wanted, from $*: $output"
}
