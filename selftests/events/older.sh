#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The tools of libpfm4 and jevents, by their own names.

. ./setup.sh

export EVENTMAP=GenuineIntel-6-55-4
tab=$(printf '\t')

evt2raw_prints_a_code() {
	equal "$(evt2raw pipe.issued)" r10e
	equal "$(rawpmu-evt2raw pipe.issued:u:c=1:i)" r180010e:uh
	equal "$(evt2raw pipe.issued:e:u:k)" r4010e
	equal "$(evt2raw -v pipe.issued:k:c=2)" \
		"r200010e:kh${tab}skx::PIPE:ISSUED:e=0:i=0:c=2:t=0:intx=0:intxcp=0:u=0:k=1"
	equal "$(LIBPFM_FORCE_PMU=arm_ac53 evt2raw cpu_cycles:u)" r11:u
	equal "$(evt2raw amd64_fam19h_zen4::op_cache:all)" r20000078f
	exits 0 evt2raw far.near
	contains "$output" "cannot carry the extra register"
	exits 1 evt2raw cycles
	contains "$output" "not a raw hardware event"
	exits 1 evt2raw pipe.nothing
	exits 1 evt2raw
}

showevent_prints_config_words() {
	equal "$(showevent fetch.late:u)" "cpu/config=0x1c6,config1=0x11,name=fetch.late:u/"
	exits 1 showevent nothing r1c2
	contains "$output" "Cannot resolve nothing"
	contains "$output" "cpu/config=0x1c2,name=r1c2/"
	exits 0 showevent far --test task-clock
	exits 1 showevent --test far
}

listevents_prints_columns() {
	pmu msr 9 format/event=config:0-63 events/tsc=event=0x00
	equal "$(listevents -v pipe.issued)" \
		"$(printf '%-40s %s\n\t%s' pipe.issued cpu/umask=0x01,period=2000003,event=0xe/ \
			'Operations "issued"')"
	equal "$(listevents '*[_/][4t]*' | xargs)" \
		"msr/tsc/ msr/event=0x0/ slow.over_4 cpu/umask=0x01,event=0xcd,ldlat=0x4/"
	equal "$(listevents 'PIPE*')" ""
	exits 1 env EVENTMAP=haswell listevents
}

event_rmap_minds_thresholds() {
	equal "$(event-rmap 0x10e 176161038 0xffff)" "$(printf '%s\n' \
		'10e: pipe.issued : Operations "issued"' \
		'a80010e: pipe.issued_stalls : Cycles with fewer than ten' 'ffff not found')"
	contains "$(event-rmap 0x40e)" "40e: pipe.edges"
}

for case in evt2raw_prints_a_code showevent_prints_config_words listevents_prints_columns \
	event_rmap_minds_thresholds; do
	check $case $case
done
finish
