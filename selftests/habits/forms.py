#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Each form of event that perf's parser takes gives the attributes that perf gives."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PMUS = {
    "cpu": {"type": 4, "format/event": "config:0-7", "format/umask": "config:8-15",
            "format/edge": "config:18", "format/inv": "config:23", "format/cmask": "config:24-31",
            "format/ldlat": "config1:0-15", "events/mem-loads": "event=0xcd,umask=1,ldlat=3",
            "events/tx-start": "event=0xc9,umask=1", "events/cycles-t": "event=0x3c,cmask=1"},
    "msr": {"type": 20, "format/event": "config:0-63", "events/aperf": "event=1"},
    "uncore_box_0": {"type": 21, "cpumask": 0, "format/event": "config:0-7"},
    "uncore_box_1": {"type": 22, "cpumask": 0, "format/event": "config:0-7"},
}
TERMS = ("period=1000 freq=99 time=0 call-graph=fp stack-size=64 max-stack=2 nr=3 inherit no-inherit "
         "overwrite no-overwrite branch_type=any percore metric-id=x name=mine name='a=b,c' "
         "aux-output aux-sample-size=64 config=5 config1=6 config2=7").split()
CACHES = ("L1-dcache l1-d l1d L1-data L1-icache l1-i l1i L1-instruction LLC L2 dTLB d-tlb Data-TLB "
          "iTLB i-tlb Instruction-TLB branch bpu btb bpc node").split()
OPERATIONS = "load loads read store stores write prefetch prefetches speculative-read speculative-load"
RESULTS = "refs Reference ops access misses miss"

# perf 6.1 ORs a term into an alias's own, so each ldlat here has the bits of the alias's 3.
FORMS = {
    "symbols": ("cpu-cycles cycles stalled-cycles-frontend idle-cycles-frontend stalled-cycles-backend "
                "idle-cycles-backend instructions cache-references cache-misses branch-instructions "
                "branches branch-misses bus-cycles ref-cycles cpu-clock task-clock page-faults faults "
                "minor-faults major-faults context-switches cs cpu-migrations migrations "
                "alignment-faults emulation-faults dummy cgroup-switches").split(),
    "caches": [f"{cache}-load-misses" for cache in CACHES] + CACHES +
              [f"LLC-{word}" for word in f"{OPERATIONS} {RESULTS}".split()] +
              ["LLC-misses-store", "dTLB-store-refs", "LLC-loads:u", "LLC-loads:"],
    "modifiers": [f"cycles:{letters}" for letters in "u k h uk ukh p pp ppp I G H D e S W upp uD".split()] +
                 ["cycles:", "faults:", "r1c2:", "cpu/event=1/uk", "cpu/event=1/:u", "cycles/period=9/u"],
    "numbers": ["r1c2", "r1C2:u", "r0", "4:0x1c2", "1:2", "0:1:u", "20:1"],
    "terms of a symbol": [f"cycles/{term}/" for term in TERMS] + ["cycles//", "faults/period=2,name=x/"],
    "terms of a cache": [f"LLC-loads/{term}/" for term in TERMS],
    "terms of a PMU": [f"cpu/event=0x3c,{term}/" for term in TERMS] + [
        "cpu//", "cpu/r1c2/", "cpu/r0x1c2/", "cpu/event=60,umask=0x1,edge,inv=1,cmask=2/", "cpu/config=0x1c2/",
        "cpu/mem-loads/", "cpu/mem-loads,ldlat=31/", "cpu/event=mem-loads/", "cpu/cycles/", "msr/aperf/",
        "msr/event=2/", "uncore_box_1/event=1/", "box/event=1/", "uncore_box/event=1/", "*box*/event=1/",
        "cpu/event=1,@driver=2/"],
    "aliases": ["mem-loads", "mem-loads:u", "tx-start", "cycles-t", "aperf", "mem-loads/ldlat=7/"],
    "breakpoints": ["mem:0x1000", "mem:4096", "mem:0x1000:r", "mem:0x1000:w", "mem:0x1000:rw", "mem:0x1000:x",
                    "mem:0x1000/8", "mem:0x1000/2:w", "mem:0x1000:w:u", "mem:0x1000:u", "mem:0x1000:"],
    "lists": ["{faults,cs}", "{faults,cs}:u", "{faults:k,cs}:u", "mine{faults,cs}", "{faults},{cs},dummy",
              "faults, cs", "{faults,cs}:W", "{cpu-clock/period=9,name=a/,cs}"],
}
FLAGS = ("exclude_user", "exclude_kernel", "exclude_hv", "precise_ip")


def make_sysfs(root):
    for pmu, files in PMUS.items():
        for name, text in files.items():
            path = root / "bus/event_source/devices" / pmu / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n", encoding="ascii")
    (root / "devices").mkdir()
    (root / "devices/system").symlink_to("/sys/devices/system")


def by_perf(form):
    """The attributes that perf first tries to open for each event; None if its parser refuses."""
    said = subprocess.run(["perf", "stat", "-vv", "-e", form, "true"], capture_output=True, text=True,
                          check=False).stderr
    if "event syntax error" in said or "Run 'perf list'" in said:
        return None
    found = {}
    for block in said.split("perf_event_attr:\n")[1:]:
        fields = re.findall(r"^  (?:\{ \w+, )?(\w+)(?: \})? +(0x[0-9a-f]+|\d+)$", block.split("---")[0], re.M)
        attr = {name: int(value, 0) for name, value in fields}
        key = tuple(attr.get(name, 0) for name in ("type", "config", "config1", "config2"))
        found.setdefault(key, key + tuple(attr.get(name, 0) for name in FLAGS))
    return sorted(found.values())


def by_rawpmu(form):
    done = subprocess.run(["rawpmu", "encode", "--json", form], capture_output=True, text=True, check=False)
    if done.returncode:
        return done.stderr.strip()
    return sorted((row["type"], *(int(row[name], 16) for name in ("config", "config1", "config2")),
                   *(int(row[name]) for name in FLAGS)) for row in json.loads(done.stdout))


def check(forms):
    taken = {form: attrs for form in forms if (attrs := by_perf(form)) is not None}
    wrong = [f"{form}: {by_rawpmu(form)}, not {attrs}" for form, attrs in taken.items() if by_rawpmu(form) != attrs]
    print(f"# perf takes {len(taken)} of {len(forms)}", *wrong, sep="\n# ")
    return not wrong and len(taken) > len(forms) / 3


def main():
    print(f"TAP version 13\n1..{len(FORMS)}")
    passed = []
    with tempfile.TemporaryDirectory() as scratch:
        make_sysfs(Path(scratch))
        os.environ |= {"SYSFS_PATH": scratch, "RAWPMU_EVENTS_DIR": scratch, "EVENTMAP": "GenuineIntel-6-55-4"}
        for number, (title, forms) in enumerate(FORMS.items(), 1):
            # Without privilege, perf turns to user mode before it prints.
            if os.geteuid() or os.uname().machine != "x86_64":
                print(f"ok {number} {title} # SKIP needs root on x86")
                continue
            passed.append(check(forms))
            print("ok" if passed[-1] else "not ok", number, title)
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
