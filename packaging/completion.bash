# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Commands, options and events all come from the command itself.

# Offers the lines on stdin that complete the last item of a list. Names ignore case.
_rawpmu_offer() {
	local start=${1%"${1##*[,\{=]}"} item name
	item=${1#"$start"}
	# The shell has already split the word at an equals sign.
	start=${start##*=}
	while read -r name _; do
		[[ ${name,,} != "${item,,}"* ]] || COMPREPLY+=("$start$name")
	done
}

_rawpmu_events() {
	"$1" list --names 2>/dev/null
}

_rawpmu() {
	local rawpmu=$1 word=$2 before=$3 command=${COMP_WORDS[1]} help

	COMPREPLY=()
	[[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
	if ((COMP_CWORD == 1)); then
		_rawpmu_offer "$word" < <(
			printf '%s\n' --help --version
			"$rawpmu" --help | grep '^  [a-z]'
		)
		return
	fi
	# What follows -- is another program's command line.
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
	help=$("$rawpmu" help "$command")
	if [[ $word == -* ]]; then
		_rawpmu_offer "$word" < <(grep -oE -- '--[a-z][a-z0-9-]*' <<<"$help --help" | sort -u)
	elif [[ $before == @(-e|--event|--events) || $command == encode && $before != --model ]]; then
		_rawpmu_offer "$word" < <(_rawpmu_events "$rawpmu")
	elif ((COMP_CWORD == 2)); then
		# A command's own verbs are the lower-case words of its usage lines.
		_rawpmu_offer "$word" < <(sed -nE "/^$/q; s/^(Usage:| +or:)? +rawpmu $command //p" <<<"$help" |
			grep -oE '^\[?[a-z| ]+' | grep -oE '[a-z]+')
	fi
}

complete -o bashdefault -o default -F _rawpmu rawpmu
