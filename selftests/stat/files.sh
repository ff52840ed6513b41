#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# A regular file is replaced or extended whole, or not at all. full-disk.sh has the cases that need
# root.
. ../common/tap.sh

# With this, a result is longer than the 512 bytes of "ulimit -f 1".
long_name=$(printf '%1000s' '' | tr ' ' x)

elapsed() {
	rawpmu stat -e duration_time "$@"
}

# limited BLOCKS COMMAND...
limited() (
	ulimit -f "$1"
	shift
	exec "$@"
)

in_empty_folder() {
	cd "$(mktemp -d "$scratch/XXXXXX")"
	"$@"
}

# holds NAME...: the folder has these files and no others
holds() {
	equal "$(find . -mindepth 1 | cut -c3- | sort | xargs)" "$*"
}

no_room_keeps_the_old_file() {
	echo kept >old
	for name in old new; do
		for how in --json "--json --append" "-x,"; do
			# shellcheck disable=SC2086
			exits 1 limited 1 rawpmu stat -e duration_time --name "$long_name" $how -o "$name" true
			contains "$output" "File too large"
		done
		exits 1 limited 0 jestat -e duration_time -o "$name" true
		contains "$output" "File too large"
	done
	equal "$(cat old)" kept
	holds old
}

half_a_record_is_taken_back() {
	elapsed --json --name "$long_name" -o file true
	before=$(cat file)
	exits 1 limited 4 rawpmu stat -e duration_time --json --name "$long_name" --append -o file true
	contains "$output" "cannot write to file: File too large"
	equal "$(cat file)" "$before"
}

a_failed_run_leaves_no_file() {
	for how in -j --append -I100; do
		exits 127 elapsed "$how" -o new /no/such/command
	done
	# shellcheck disable=SC2016
	exits 137 elapsed -o new sh -c 'kill -KILL $PPID'
	holds
}

a_bad_destination_is_told_before_the_run() {
	ln -s loop loop
	ln -s no/folder dangling
	for name in "" . new/ no/folder loop dangling "$long_name" /proc/new; do
		for how in -j --append -I100; do
			exits 1 elapsed "$how" -o "$name" touch mark
			contains "$output" "cannot write to $name: "
		done
	done
	holds dangling loop
}

links_and_modes_are_kept() {
	mkdir folder
	ln -s ../file folder/second
	ln -s folder/second first
	umask 027
	elapsed -x, -o first true
	equal "$(stat -c %a file)" 640
	chmod 604 file
	elapsed -x, --name replaced -o first true
	elapsed -x, --name appended --append -o first true
	equal "$(stat -c %a file) $(sed 's/.*,//' file | xargs)" "604 replaced appended"
	equal "$(readlink first) $(readlink folder/second)" "folder/second ../file"
	holds file first folder folder/second
}

hard_links_are_kept() {
	echo old >file
	ln file other
	for name in "$long_name" short; do
		elapsed -x, --name "$name" -o file true
		equal "$(sed 's/.*,//' other)" "$name"
	done
}

a_reader_keeps_the_file_that_it_opened() {
	echo old >file
	exec 3<file
	elapsed -x, -o file true
	equal "$(cat <&3) $(cut -d, -f3 file)" "old duration_time"
}

# Each record takes several calls of write().
parallel_appends_stay_whole() {
	events=$(yes duration_time | head -n 250 | paste -sd,)
	mkfifo go
	exec 3<>go
	for job in $(seq 12); do
		rawpmu stat -e "$events" -x, --name "$long_name$job" --append -o file head -c1 <&3 >/dev/null &
	done
	printf '%12s' '' >&3
	wait
	equal "$(sed 's/.*,x*//' file | uniq -c | sort -nk2 | xargs)" "$(seq -f '250 %g' 12 | xargs)"
}

a_callers_own_lock_is_no_obstacle() {
	flock file rawpmu stat -e duration_time -x, --append -o file true
	equal "$(cut -d, -f3 file)" duration_time
}

closed_descriptors_let_nothing_into_the_file() {
	# -v prints to stderr, and so does a machine that cannot count cycles.
	set -- rawpmu stat --json -v -e duration_time,cycles -o file true
	for closed in '2>&-' '>&- 2>&-' '<&- 2>&-' '<&- >&- 2>&-'; do
		sh -c "exec \"\$@\" $closed" sh "$@"
		python3 -m json.tool file >/dev/null
	done
	elapsed -o file sh -c '[ ! -e /proc/$$/fd/0 ] && [ ! -e /proc/$$/fd/2 ]' <&- 2>&-
	exits 1 sh -c 'exec rawpmu stat -e duration_time -o - true >&-'
}

pipes_and_descriptors_are_written_directly() {
	mkfifo pipe
	elapsed -x, -o pipe true &
	equal "$(cut -d, -f3 pipe)" duration_time
	wait
	[ -p pipe ]
	{
		echo ,,before
		elapsed -x, -o /dev/stdout true
		echo ,,after
	} >>log
	equal "$(cut -d, -f3 log | xargs)" "before duration_time after"
	exits 1 jestat -e duration_time -o /dev/full true
	contains "$output" "No space left"
}

intervals_can_be_watched() {
	echo old >file
	elapsed -x, -I 10 -o file sh -c 'until grep -q duration_time file; do sleep 0.01; done'
	equal "$(cut -d, -f4 file | uniq)" duration_time
}

the_command_keeps_its_signals() {
	for how in --default-signal=XFSZ --ignore-signal=XFSZ; do
		equal "$(env "$how" rawpmu stat -e duration_time -o file grep SigIgn /proc/self/status)" \
			"$(env "$how" grep SigIgn /proc/self/status)"
	done
}

an_output_destroys_no_other_and_no_input() {
	cp /bin/true program
	ln -s program link
	for command in stat regions profile addr; do
		exits 2 rawpmu "$command" -o link ./program
	done
	cmp program /bin/true
	exits 2 rawpmu profile -o both --svg ./both ./program
	exits 2 rawpmu addr -o both --svg both ./program
	elapsed --json -o old true
	exits 2 rawpmu compare -o old old old
	exits 2 rawpmu report -o old old
	holds link old program
}

a_lost_report_is_a_failure() {
	exits 1 sh -c 'rawpmu stat -e duration_time true 2>/dev/full'
	need perf-events
	exits 1 sh -c 'rawpmu profile true 2>/dev/full'
}

a_dash_is_standard_output() {
	need perf-events
	rawpmu addr -j -o - true | python3 -m json.tool >/dev/null
	contains "$(rawpmu addr --svg - true)" "<svg"
	holds
}

csv_is_utf_8() {
	name=$(printf 'a\377b')
	cp /bin/sleep "$name"
	"./$name" 5 &
	trap 'kill $!' EXIT
	sleep 0.2
	rawpmu stat -e task-clock --per-thread -p $! -x, -o csv true
	contains "$(iconv -f utf-8 csv)" 'a?b'
}

# The file has another name, so it is written in place. Our lock holds that up until the kill.
a_kill_tears_no_file() {
	echo old >file
	ln file other
	python3 - <<-'END'
		import fcntl, json, os, signal, subprocess, time
		with open("file", "r+") as held:
		    fcntl.lockf(held, fcntl.LOCK_EX)
		    run = subprocess.Popen("rawpmu stat -e duration_time --json -o file true".split(),
		                           start_new_session=True, stdout=subprocess.PIPE)
		    inode = f":{os.fstat(held.fileno()).st_ino} "
		    while not any("->" in line and inode in line for line in open("/proc/locks")):
		        time.sleep(0.01)
		    os.killpg(run.pid, signal.SIGKILL)
		run.stdout.read()
		assert json.load(open("other"))["events"]
	END
	holds file other
}

for case in no_room_keeps_the_old_file half_a_record_is_taken_back a_failed_run_leaves_no_file \
	a_bad_destination_is_told_before_the_run links_and_modes_are_kept hard_links_are_kept \
	a_reader_keeps_the_file_that_it_opened parallel_appends_stay_whole \
	a_callers_own_lock_is_no_obstacle closed_descriptors_let_nothing_into_the_file \
	pipes_and_descriptors_are_written_directly intervals_can_be_watched \
	the_command_keeps_its_signals an_output_destroys_no_other_and_no_input \
	a_lost_report_is_a_failure a_dash_is_standard_output csv_is_utf_8 a_kill_tears_no_file; do
	check "$case" in_empty_folder "$case"
done
finish
