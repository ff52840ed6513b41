#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
. ../common/tap.sh

# offers WANTED WORD...: completing the last word offers just that
offers() {
	wanted=$1
	shift
	equal "$(bash -c '. "$RAWPMU_SOURCE/packaging/completion.bash"
		COMP_WORDS=("$0" "$@") COMP_CWORD=$#
		_rawpmu "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[*]}"' rawpmu "$@")" "$wanted"
}

check "commands" offers "encode" en
check "options" offers "--watch --workload" addr --w
check "a command's verbs" offers "import" events im
check "events, in any case" offers "task-clock" stat -e TASK-C
check "the last event of a list" offers "cs,{cs,task-clock" stat -e "cs,{cs,task-c"
check "an event after an equals sign" offers "task-clock" stat --event = task-c
check "events to encode" offers "task-clock" encode task-c
check "nothing of ours after --" offers "" stat -- ls -e task-c
finish
