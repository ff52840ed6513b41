#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# rawpmu stat's options, output and signals, on events that every machine has.
. ../common/tap.sh

file=$scratch/file

elapsed() {
	rawpmu stat -e duration_time "$@"
}

# json EXPRESSION: over the object "top" in the file
json() {
	python3 -c "import json, sys; top = json.load(sys.stdin); print($1)" <"$file"
}

# matches TEXT PATTERN
matches() {
	echo "$1" | grep -Eq "$2" || fail "no /$2/ in: $1"
}

the_status_is_the_commands() {
	exits 0 elapsed true
	exits 42 elapsed sh -c 'exit 42'
	contains "$output" duration_time
	exits 139 elapsed sh -c 'kill -SEGV $$'
	exits 7 elapsed -r 2 sh -c "[ -e $scratch/ran ] || { touch $scratch/ran; exit 7; }"
	exits 127 elapsed /no/such/command
	equal "$output" "rawpmu: cannot run /no/such/command: No such file or directory"
	exits 126 elapsed /etc/passwd
	exits 5 env --ignore-signal=CHLD rawpmu stat -e duration_time sh -c 'exit 5'
}

the_command_keeps_its_options_and_streams() {
	equal "$(echo in | elapsed -o "$file" sed -e s/in/out/)" out
	equal "$(elapsed -o "$file" grep SigBlk /proc/self/status)" "$(grep SigBlk /proc/self/status)"
	equal "$(elapsed -o "$file" ls /proc/self/fd)" "$(ls /proc/self/fd)"
}

wrong_usage() {
	for words in "" "-r -1 true" "-r x true" "-I -5 true" "-r 2 -I 10 true" "-A true" "-a -p 1" \
		"-p 1 -t 1" "-p one" "--json -x, true" "--nonsense true" "-r 2 -a"; do
		# shellcheck disable=SC2086
		exits 2 rawpmu stat $words
	done
}

a_name_that_compare_would_refuse_is_refused_first() {
	name=$(printf '%1024s' '' | tr ' ' '"')
	exits 2 elapsed --json --name "x$name" touch "$scratch/mark"
	contains "$output" "up to 1024 bytes"
	[ ! -e "$scratch/mark" ]
	elapsed --json --name "$name" -o "$file" true
	exits 0 rawpmu compare "$file" "$file"
}

bad_input_runs_nothing_and_loses_nothing() {
	echo kept >"$file"
	exits 1 rawpmu stat -o "$file" -e cylces touch "$scratch/mark"
	contains "$output" cylces
	exits 1 rawpmu stat -o "$file" -M 'x=(cycles' touch "$scratch/mark"
	contains "$output" "column 8"
	exits 1 rawpmu stat -o "$file" -e "$(yes cs, | head -n 256)cs" touch "$scratch/mark"
	contains "$output" 256
	exits 1 elapsed -o "$file" -p 2147483647
	exits 1 elapsed -o "$scratch/no/folder" touch "$scratch/mark"
	exits 127 elapsed -o "$file" /no/such/command
	equal "$(cat "$file")" kept
	[ ! -e "$scratch/mark" ]
	exits 1 elapsed -o /dev/full true
}

json_has_its_shape() {
	elapsed --json -r 7 --name '=a"b' -M 'x=1/0' -o "$file" sleep 0.02
	equal "$(json 'top["format"], top["name"], top["metrics"][0]["value"]')" '1 =a"b None'
	equal "$(json '[(e["name"], type(e["value"]), e["value"] > 2e7, e["quality"], e["samples"])
		for e in top["events"]]')" "[('duration_time', <class 'int'>, True, 'exact', 7)]"
	rawpmu stat --json true 2>"$file"
	equal "$(json 'len(top["events"]), top["machine"]["kernel"]')" "9 $(uname -r)"
}

files_are_replaced_or_appended_to() {
	elapsed -x ';' -o "$file" true
	elapsed -x ';' -o "$file" true
	elapsed -x '\t' -o "$file" --append true
	equal "$(wc -l <"$file")" 2
	matches "$(cat "$file")" '^[0-9]+;ns;duration_time;[0-9]+;100.00;exact;'
	equal "$(cut -sf 3 "$file")" duration_time
	equal "$(elapsed -x, -o - true | cut -d, -f3)" duration_time
}

intervals_and_a_delay() {
	elapsed -x, -o "$file" -I 20 sleep 0.3
	awk -F, '{ sum += $2 } END { exit !(NR > 1 && sum >= 3e8) }' "$file"
	elapsed -x, -o "$file" -D 100000 sleep 0.3
	[ "$(cut -d, -f1 "$file")" -lt 300000000 ]
}

# on_terminal KEYS COMMAND...: types KEYS once the command has said "ready"
on_terminal() {
	TERM=xterm python3 - "$@" <<-'END'
		import contextlib, os, pty, signal, sys
		pid, terminal = pty.fork()
		if not pid:
		    signal.signal(signal.SIGINT, signal.SIG_DFL)
		    os.execvp(sys.argv[2], sys.argv[2:])
		with contextlib.suppress(OSError):
		    while text := os.read(terminal, 4096):
		        sys.stdout.buffer.write(text)
		        if b"ready" in text:
		            os.write(terminal, sys.argv[1].encode())
		sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
	END
}

ctrl_c_prints_the_results() {
	ctrl_c=$(printf '\003')
	set -- "$ctrl_c" rawpmu stat -e duration_time
	exits 130 on_terminal "$@" -r 50 sh -c 'echo ready; exec sleep 100'
	equal "$(echo "$output" | grep -c ready) $(echo "$output" | grep -c duration_time)" "1 1"
	exits 9 on_terminal "$@" sh -c 'trap "exit 9" INT; echo ready; while :; do sleep 0.1; done'
	contains "$output" duration_time
	exits 130 on_terminal "$@" sh -c 'trap "" INT; echo ready; exec sleep 1000'
	contains "$output" duration_time
}

a_signal_to_stat_alone_reaches_the_command() {
	# shellcheck disable=SC2016
	exits 143 elapsed sh -c 'kill -TERM $PPID; exec sleep 1000'
	contains "$output" duration_time
}

# timeout sends one SIGTERM, and SIGKILL if the count goes on.
a_signal_during_the_delay_ends_the_count() {
	exits 0 timeout --foreground --preserve-status -k 10 2 \
		rawpmu stat -e duration_time -p $$ -D 100000
	contains "$output" duration_time
}

progress_only_on_a_terminal() {
	exits 0 on_terminal "" rawpmu stat -e duration_time -r 3 true
	contains "$output" "run 2 of 3"
	exits 0 elapsed -r 3 true
	equal "$(echo "$output" | grep -c "$(printf '\033')\|run 2")" 0
}

jestat_has_its_output() {
	for name in jestat jstat rawpmu-jestat; do
		exits 0 "$name" --merge --events duration_time true
		matches "$output" '^duration_time {17} [ 0-9]{15}$'
	done
	exits 0 jestat -x ';' -e duration_time true
	matches "$output" '^ -1;duration_time;[0-9]+;[0-9]+;[0-9]+$'
	exits 0 jestat --interval 10 -e duration_time sleep 0.05
	matches "$output" "^[0-9]+\.[0-9]{9}$(printf '\t')duration_time "
	jestat -o "$file" true
	equal "$(cut -d' ' -f1 "$file" | xargs)" "instructions cpu-cycles cache-misses cache-references"
}

the_help_names_real_metrics() {
	list=$(rawpmu stat --help | sed -n '/^Built-in/,/^$/p' | tr -d '\n.' |
		sed 's/.*://; s/ (/,/g; s/)//g')
	rawpmu stat --json -o "$file" -M "$list" true
	equal "$(json 'len(top["metrics"])')" 13
}

for case in the_status_is_the_commands the_command_keeps_its_options_and_streams wrong_usage \
	a_name_that_compare_would_refuse_is_refused_first \
	bad_input_runs_nothing_and_loses_nothing json_has_its_shape \
	files_are_replaced_or_appended_to intervals_and_a_delay ctrl_c_prints_the_results \
	a_signal_to_stat_alone_reaches_the_command a_signal_during_the_delay_ends_the_count \
	progress_only_on_a_terminal \
	jestat_has_its_output the_help_names_real_metrics; do
	check "$case" "$case"
done
finish
