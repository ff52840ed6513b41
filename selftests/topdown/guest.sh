#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Top-down analysis on each kind of core. model_shares() in model.h gives the shares of the loops.
. ../common/tap.sh

NAMES="retiring bad-speculation frontend-bound backend-bound"
OF_LOADS="25 8.3 16.7 50"
OF_BRANCHES="25 12.5 62.5 0"

csv=$scratch/csv
insmod "$RAWPMU_MODULES/rawpmu.ko"

# on BACKEND CASE: a hybrid's first CPU is a big one.
on() {
	need exact no-compat
	[ "$1" = direct ] || need perf
	export RAWPMU_BACKEND="$1"
	taskset -p 1 "$(sh -c 'echo $PPID')" >/dev/null
	"$2"
}

# shares UNIT FIELD: that field of each row of stat's CSV that has the unit.
shares() {
	awk -F, -v unit="$1" -v at="$2" '$2 == unit && $3 !~ /atom/ { print $at }' "$csv" |
		sed 's|cpu_core/\(.*\)/|\1|' | xargs
}

# within_a_point GOT WANTED
within_a_point() {
	echo "$1 $2" | awk 'NF != 8 { exit 1 }
		{ for (i = 1; i <= 4; i++) if ($i - $(i + 4) > 1 || $(i + 4) - $i > 1) exit 1 }' ||
		fail "got '$1', wanted '$2'"
}

has_the_four_names() {
	rawpmu stat --topdown -x, -o "$csv" ./subject loads
	equal "$(shares '% of slots' 3)" "$NAMES"
	equal "$(shares '% of slots' 1 | tr -d '0-9. ')" ""
	exits 0 rawpmu stat --topdown=2 ./subject loads
	contains "$output" "Left out the deeper levels"
}

# On these cores the model's events count at rates that have nothing to do with slots.
nonsense_names_no_bottleneck() {
	exits 0 rawpmu stat --topdown ./subject loads
	contains "$output" "No bottleneck can be named, since the shares add up to"
}

finds_the_known_shares() {
	rawpmu stat --topdown --all-user -x, -o "$csv" ./subject loads
	within_a_point "$(shares '% of slots' 1)" "$OF_LOADS"
	rawpmu stat --topdown --all-user -x, -o "$csv" ./subject branches
	within_a_point "$(shares '% of slots' 1)" "$OF_BRANCHES"
	exits 0 rawpmu stat --topdown --all-user ./subject loads
	contains "$output" "he bottleneck is backend-bound ("
	contains "$output" "Next, run: rawpmu addr --by buffer -- ./subject loads"
}

agrees_with_perf() {
	pmu=cpu
	has no-hybrid || pmu=cpu_core
	events=$(for share in retiring bad-spec fe-bound be-bound; do
		printf ',%s/topdown-%s/' "$pmu" "$share"
	done)
	perf stat -x, -o "$scratch/perf" -e "{$pmu/slots/$events}" ./subject loads branches
	rawpmu stat --topdown -x, -o "$csv" ./subject loads branches
	contains "$(cat "$csv")" PERF_METRICS.RETIRING
	within_a_point "$(shares '% of slots' 1)" \
		"$(awk -F, '/topdown-/ { print $6 }' "$scratch/perf" | xargs)"
}

second_level_agrees_with_perf() {
	export RAWPMU_EVENTS_DIR="$scratch/store"
	tar -xf linux-events.tar -C "$scratch"
	rawpmu events import "$scratch/x86"
	events=$(printf ',topdown-%s' retiring bad-spec fe-bound be-bound \
		heavy-ops br-mispredict fetch-lat mem-bound)
	perf stat -x, -o "$scratch/perf" -e "{slots$events}" ./subject loads branches
	rawpmu stat --topdown=2 -x, -o "$csv" ./subject loads branches
	got=$(for node in retiring tma_heavy_operations tma_branch_mispredicts tma_memory_bound; do
		awk -F, -v name="$node" '$3 == name { print $1 }' "$csv"
	done | xargs)
	within_a_point "$got" "$(awk -F, '$3 == "slots" { slots = $1 }
		$3 ~ /retiring|heavy|mispredict|mem/ { print 100 * $1 / slots }' "$scratch/perf" | xargs)"
	# This one also takes an event that the model never counts, and a guest trusts no 0.
	contains "$(grep tma_fetch_latency "$csv")" "<not counted>"
	exits 0 rawpmu stat --topdown=2 --all-user ./subject loads
	contains "$output" "above all tma_memory_bound ("
}

a_share_needs_the_slots() {
	need no-hybrid
	exits 0 rawpmu stat -e topdown-retiring true
	contains "$output" "write {slots,topdown-retiring}"
	rawpmu stat -x, -o "$csv" -e '{slots:u,topdown-retiring:u}' ./subject loads
	equal "$(awk -F, 'NR == 1 { slots = $1 } END { printf "%.0f", 100 * $1 / slots }' "$csv")" 25
}

each_type_of_core_has_a_tree() {
	need hybrid
	exits 0 rawpmu stat --topdown sh -c './subject loads; taskset 2 ./subject loads'
	contains "$output" "On cpu_core, the bottleneck is"
	contains "$output" "On cpu_atom, "
}

each_region_has_its_shares() {
	need no-hybrid
	rawpmu regions --topdown -x, -o "$csv" ./subject loads branches
	for loop in "loads $OF_LOADS" "branches $OF_BRANCHES"; do
		within_a_point "$(awk -F, -v path="${loop%% *}" '
			NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
			$1 == path && /% of slots/ { print $at["total"] }' "$csv" | xargs)" "${loop#* }"
	done
}

a_snippet_has_its_shares() {
	need no-hybrid
	# mov rcx, [rdi]; dec rbx; jz 1f; 1:
	printf '\110\213\017\110\377\313\164\000' >"$scratch/code"
	rawpmu bench --topdown -n 20 -x, --code "$scratch/code" >"$csv"
	within_a_point "$(shares '% of slots' 1)" "$OF_LOADS"
}

stalls_are_labelled() {
	rawpmu stat --topdown -x, -o "$csv" ./subject branches
	equal "$(shares '% of cycles' 3)" "frontend-stalls backend-stalls"
	equal "$(shares '% of slots' 3)" ""
}

is_refused_by_name() {
	for command in stat regions; do
		exits 1 rawpmu "$command" --topdown ./subject branches
		contains "$output" "counts neither its issue slots nor its stalls"
	done
}

# Linux's own top-down events halve the core's recoveries too. Counting those takes privilege.
recoveries_are_the_cores_with_smt() {
	need smt
	rawpmu stat --topdown -x, -o "$csv" ./subject loads
	contains "$(cat "$csv")" RECOVERY_CYCLES_ANY
	chmod 666 /dev/rawpmu
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	exits 0 su nobody -c "$(which rawpmu) stat --topdown -x, $PWD/subject loads"
	contains "$output" "RECOVERY_CYCLES,"
	contains "$output" "% of slots"
}

# The cases are those of this guest's kind of core.
core=$(rawpmu encode --json cycles | sed -n 's/.*"core": "\([^"]*\)".*/\1/p' | head -n 1)
if [ "$core" = sapphirerapids ]; then
	check second_level_agrees_with_perf on perf second_level_agrees_with_perf
fi
case $core in
icelake* | sapphirerapids | alderlake*)
	cases="has_the_four_names finds_the_known_shares each_type_of_core_has_a_tree
		each_region_has_its_shares a_snippet_has_its_shares"
	for case in agrees_with_perf a_share_needs_the_slots; do
		check "$case" on perf "$case"
	done
	;;
sandybridge | haswell | skylake* | amdzen4)
	cases="has_the_four_names nonsense_names_no_bottleneck recoveries_are_the_cores_with_smt"
	;;
neoverse-n1) cases=stalls_are_labelled ;;
*) cases=is_refused_by_name ;;
esac
for backend in direct perf; do
	for case in $cases; do
		check "$backend.$case" on "$backend" "$case"
	done
done
finish
