# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Makes up result files, and hands them to the gate.
. ../common/tap.sh

old=$scratch/old.json
new=$scratch/new.json

# event NAME VALUE [MORE MEMBERS]
event() {
	printf '{"name": "%s", "value": %s, "quality": "%s", "mode": "%s"%s}' \
		"$1" "$2" "${quality:-exact}" "${mode:-user}" "${3:+, $3}"
}

# results EVENT...
results() {
	printf '{"format": 1, "machine": {"core": "%s"},%s\n"events": [%s]}\n' \
		"${core:-cortex-a53}" "${passes:+ \"passes\": $passes,}" "$(IFS=,; echo "$*")"
}

# calls COUNT:VALUE...: the members that the harness writes for such calls, from "value" on
calls() {
	python3 - "$@" <<-'END'
		import json, statistics, sys
		parts = [map(int, part.split(":")) for part in sys.argv[1:]]
		calls = [value for count, value in parts for _ in range(count)]
		q1, median, q3 = statistics.quantiles(calls, method="inclusive")
		print(json.dumps({
		    "value": round(median), "samples": len(calls), "q1": q1, "q3": q3,
		    "spread": 1.4826 * statistics.median(abs(call - median) for call in calls),
		    "mean": statistics.mean(calls), "deviation": statistics.stdev(calls)})[10:-1])
	END
}

# gate STATUS OLD-EVENT NEW-EVENT [OPTION]...
gate() {
	results "$2" >"$old"
	results "$3" >"$new"
	status=$1
	shift 3
	exits "$status" rawpmu compare "$@" "$old" "$new"
}

build() {
	echo "$(event instructions "$1"),$(event cycles "$2" "${3:-}")"
}
