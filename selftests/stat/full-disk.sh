#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Files on a file system that is really full, files of other users, and files that are mounted.
. ../common/tap.sh

disk=$scratch/disk
long_name=$(printf '%1000s' '' | tr ' ' x)
page=$(awk '/^KernelPageSize/ { print $2 * 1024; exit }' /proc/self/smaps)

elapsed() {
	rawpmu stat -e duration_time -x, "$@"
}

as_nobody() {
	su nobody -c "$(which rawpmu) stat -e duration_time -x, $*"
}

on_small_disk() {
	mkdir -p "$disk"
	mount -t tmpfs -o size=$((16 * page)),mode=755 tmpfs "$disk"
	trap 'cd /; umount -l "$disk"' EXIT
	cd "$disk"
	"$@"
}

# fill PAGES: leaves that many free
fill() {
	rm -f filler
	head -c $((($(stat -f -c %a .) - $1) * page)) /dev/zero >filler
}

# holds NAME...: the folder has these files and no others
holds() {
	equal "$(find . -mindepth 1 | cut -c3- | sort | xargs)" "$*"
}

# With no free page the draft fails, and with one the file itself.
a_full_disk_changes_nothing() {
	head -c $((page - 100)) /dev/urandom >old
	cp old "$scratch/old"
	for free in 0 1; do
		fill "$free"
		for how in "-o old" "-o new" "--append -o old" "--append -o new"; do
			# shellcheck disable=SC2086
			exits 1 elapsed --name "$long_name" $how true
			contains "$output" "No space left on device"
			cmp old "$scratch/old"
			holds filler old
		done
	done
	fill 2
	elapsed -o old true
	equal "$(cut -d, -f3 old)" duration_time
}

a_file_that_is_overwritten_gets_its_room_first() {
	echo kept >old
	ln old other
	# Five rows of 1,000 bytes for each 4 KiB make two pages.
	events=$(yes duration_time | head -n $((5 * page / 4096)) | xargs | tr ' ' ,)
	fill 2
	exits 1 rawpmu stat -e "$events" -x, --name "$long_name" -o old true
	contains "$output" "cannot write to old: No space left on device"
	equal "$(cat other)" kept
}

the_store_survives_a_full_disk() {
	export RAWPMU_EVENTS_DIR="$disk"
	echo '[{"EventName": "MINE", "EventCode": "0x12"}]' >"$scratch/mine.json"
	rawpmu events import --model skylakex "$scratch/mine.json"
	fill 0
	exits 1 rawpmu events clear
	contains "$output" "No space left on device; it is unchanged"
	equal "$(rawpmu encode --raw --model skylakex mine)" r12
	holds events.store filler
}

owners_are_kept() {
	echo old >theirs
	chown nobody theirs
	elapsed -o theirs true
	equal "$(stat -c %U theirs) $(cut -d, -f3 theirs)" "nobody duration_time"
	echo old >roots
	chmod 666 roots
	for folder_mode in 755 777 1777; do
		chmod "$folder_mode" .
		as_nobody --name "$folder_mode" -o "$disk/roots" true
		equal "$(stat -c '%u %a' roots) $(sed 's/.*,//' roots)" "0 666 $folder_mode"
	done
	holds roots theirs
}

what_may_not_be_written_is_told_before_the_run() {
	mkdir -m 777 open
	echo kept >open/read-only
	for name in new open/read-only; do
		exits 1 as_nobody -o "$disk/$name" touch "$disk/open/mark"
		contains "$output" "Permission denied"
	done
	equal "$(cat open/read-only)" kept
	holds open open/read-only
}

# As a container's volume of one file is.
a_mounted_file_is_written() {
	touch outside inside
	mount -o bind outside inside
	elapsed -o inside true
	equal "$(cut -d, -f3 outside)" duration_time
	holds inside outside
}

for case in a_full_disk_changes_nothing a_file_that_is_overwritten_gets_its_room_first \
	the_store_survives_a_full_disk owners_are_kept \
	what_may_not_be_written_is_told_before_the_run a_mounted_file_is_written; do
	check "$case" on_small_disk "$case"
done
finish
