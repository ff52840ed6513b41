#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Check rawpmu against vendors' own files, which this script reads for itself.

Usage: vendor.py [DATA [ORACLE]]

DATA holds intel-perfmon, arm-data and linux-pmu-events; ORACLE holds tables of id, name, config
and config1. Without them it takes Linux's files from the source tree that ./linux-source names.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FIXED = {"INST_RETIRED.ANY": 0xc0, "CPU_CLK_UNHALTED.THREAD": 0x3c, "CPU_CLK_UNHALTED.CORE": 0x3c,
         "CPU_CLK_UNHALTED.THREAD_ANY": 0x20003c, "CPU_CLK_UNHALTED.REF": 0x300,
         "CPU_CLK_UNHALTED.REF_TSC": 0x300}
SHIFTS = {"EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24, "Equal": 36,
          "UMaskExt": 40}
SIDES = {"Core": "/cpu_core", "Atom": "/cpu_atom", "LowPower_Atom": "/cpu_lowpower", "": ""}


def rawpmu(*words):
    done = subprocess.run(["rawpmu", *words, "--json"], capture_output=True, text=True, check=False)
    if done.returncode:
        raise AssertionError(f"rawpmu {' '.join(words[:4])}...: {done.stderr[:600]}")
    return json.loads(done.stdout)


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def first(entry, key):
    return int(entry.get(key, "0").split(",")[0].strip().lower(), 0)


def x86_encoding(entry):
    code, mask = first(entry, "EventCode"), first(entry, "UMask")
    config = code & 0xff | code >> 8 << 32 | (mask & 0xff) << 8 | mask >> 8 << 40
    for key, shift in SHIFTS.items():
        config |= first(entry, key) << shift
    if entry.get("Counter", "").startswith("Fixed") or not code:
        config = FIXED.get(entry["EventName"], config)
    return config, first(entry, "MSRValue")


def encodes(model, wanted):
    got = {row["event"]: (int(row["config"], 16), int(row["config1"], 16))
           for row in rawpmu("encode", "--model", model, *wanted)}
    wrong = {name: (got.get(name), value) for name, value in wanted.items() if got.get(name) != value}
    assert not wrong, f"{model}: {len(wrong)} wrong, such as {next(iter(wrong.items()))}"
    return len(wanted)


def round_trip(model, wanted):
    encodes(model, wanted)
    codes = {f"{config:x}" for config, _ in wanted.values()}
    back = {(row["name"].lower(), int(row["input"], 16))
            for row in rawpmu("decode", "--model", model, *codes)}
    lost = [name for name, (config, _) in wanted.items() if (name.lower(), config) not in back]
    assert not lost, f"{model}: {len(lost)} do not decode, such as {lost[0]}"
    return len(wanted)


def oracle(folder):
    for table in sorted(folder.glob("*.tsv")):
        rows = [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()]
        side = "/cpu_core" if table.stem.endswith("-p") else ""
        yield encodes(rows[0][0] + side, {row[1]: (int(row[2], 16), int(row[3], 16)) for row in rows})


def intel(tree):
    seen = set()
    with open(tree / "mapfile.csv", encoding="utf-8") as rows:
        for cpu, _, path, kind, _, _, role in csv.reader(rows):
            if kind in ("core", "hybridcore") and path not in seen:
                seen.add(path)
                events = load(tree / path[1:])["Events"]
                yield round_trip(re.sub(r"\[(.).*\]", r"\1", cpu) + SIDES[role],
                                 {event["EventName"]: x86_encoding(event) for event in events})


def arm(tree):
    for path in sorted(tree.glob("pmu/*.json")):
        data = load(path)
        wanted = {event["name"]: (event["code"], 0) for event in data.get("events", [])
                  if "name" in event and "code" in event}
        if wanted:
            yield round_trip(data.get("cpuid") or data["architecture"][:5], wanted)


def entries(folder):
    return [entry for path in sorted(folder.glob("*.json")) for entry in load(path)
            if isinstance(entry, dict)]


def linux_x86(tree):
    for folder in sorted(path for path in tree.iterdir() if path.is_dir()):
        events = [entry for entry in entries(folder) if "EventName" in entry]
        for unit in ("", "cpu_core", "cpu_atom"):
            wanted = {event["EventName"]: x86_encoding(event) for event in events
                      if event.get("Unit", "") == unit}
            if wanted:
                yield round_trip(folder.name + (unit and f"/{unit}"), wanted)


def built_in_names(tree):
    """With nothing imported, a name that is taken has the code of the vendor's file."""
    for folder in sorted(path for path in tree.iterdir() if path.is_dir()):
        for unit in ("", "cpu_core", "cpu_atom"):
            wanted = {event["EventName"].lower(): x86_encoding(event) for event in entries(folder)
                      if "EventName" in event and event.get("Unit", "") == unit}
            if wanted:
                yield encodes_known(folder.name + (unit and f"/{unit}"), wanted)


def intels_built_in_names(tree):
    with open(tree / "mapfile.csv", encoding="utf-8") as rows:
        files = {row[2]: row for row in csv.reader(rows) if row[3] in ("core", "hybridcore")}
    for cpu, _, path, _, _, _, role in files.values():
        yield encodes_known(re.sub(r"\[(.).*\]", r"\1", cpu) + SIDES[role],
                            {event["EventName"].lower(): x86_encoding(event)
                             for event in load(tree / path[1:])["Events"]})


def encodes_known(model, wanted):
    # These cores' files give the architectural events masks of their own.
    if re.search("nehalem|westmere|-6-(1[AEF]|2[5CEF])", model):
        return 0
    known = {row["name"].lower() for row in rawpmu("list", "--model", model)} & wanted.keys()
    return len(known) and encodes(model, {name: wanted[name] for name in known})


def counters_of(entry):
    return set(map(int, entry["Counter"].split(",")))


def constraints(tree):
    """With nothing imported, a raw code gets no counter that Intel's files deny to all its names."""
    for folder in sorted(path for path in tree.iterdir() if path.is_dir()):
        for unit in ("", "cpu_core", "cpu_atom"):
            events = [event for event in entries(folder) if event.get("Unit", "") == unit
                      and first(event, "EventCode") and event.get("Counter", "x")[0].isdigit()]
            allowed, every = {}, set()
            for event in events:
                code = f"r{x86_encoding(event)[0] & 0xff000000ffff:x}"
                allowed[code] = allowed.get(code, set()) | counters_of(event)
                every |= counters_of(event)
            if not allowed:
                continue
            rows = rawpmu("encode", "--model", folder.name + (unit and f"/{unit}"), *allowed)
            wrong = [(row["event"], row["counters"]) for row in rows
                     if (every & set(row["counters"] or every)) - allowed[row["event"]]]
            assert not wrong, f"{folder.name}: {len(wrong)} have too many counters: {wrong[:12]}"
            yield len(rows)


def linux_arm64(tree):
    standard = {entry["EventName"].lower(): entry for entry in entries(tree) if "EventName" in entry}
    for line in (tree / "mapfile.csv").read_text(encoding="utf-8").splitlines():
        if line.startswith("0x"):
            midr, _, folder, _ = line.split(",")
            events = [standard.get(entry.get("ArchStdEvent", "").lower(), {}) | entry
                      for entry in entries(tree / folder)]
            yield round_trip(midr, {event["EventName"]: (int(event["EventCode"], 0), 0)
                                    for event in events
                                    if "EventName" in event and "Unit" not in event})


def uncore(model, path, linux_folder):
    """Linux's copies were converted from Intel's by other hands, so the terms should agree."""
    def terms(source):
        rawpmu("events", "import", "--replace", str(source))
        return {row["name"]: row["perf"] for row in rawpmu("list", "--uncore", "--model", model)}

    ours, theirs = terms(path), terms(linux_folder)
    shared = [name for name in ours if name in theirs]
    wrong = [(name, ours[name], theirs[name]) for name in shared if ours[name] != theirs[name]]
    assert len(wrong) <= len(shared) // 100, f"{len(wrong)} differ, such as {wrong[:3]}"
    yield len(shared) - len(wrong)


def cases():
    if len(sys.argv) == 1:
        arch = Path(Path("linux-source").read_text(encoding="utf-8").strip())
        arch /= "tools/perf/pmu-events/arch"
    else:
        data = Path(sys.argv[1])
        arch = data / "linux-pmu-events/arch"
        trees = [data / name for name in ("intel-perfmon", "arm-data", "linux-pmu-events")]
        for order in (trees, trees[::-1]):
            yield f"the oracle, with {order[-1].name} imported last", order, oracle(Path(sys.argv[2]))
        yield "Intel's events both ways", [data], intel(trees[0])
        yield "built-in names beside Intel's", [], intels_built_in_names(trees[0])
        yield "Arm's events both ways", [data], arm(trees[1])
        yield "Intel's uncore events beside Linux's", [], uncore(
            "skylakex", trees[0] / "SKX", arch / "x86/skylakex")
    yield "Linux's x86 events both ways", [arch], linux_x86(arch / "x86")
    yield "built-in names beside Linux's", [], built_in_names(arch / "x86")
    yield "built-in constraints beside Intel's", [], constraints(arch / "x86")
    yield "Linux's arm64 events both ways", [arch / "arm64"], linux_arm64(arch / "arm64")


def main():
    failed = number = 0
    print("TAP version 13")
    for number, (name, sources, counts) in enumerate(cases(), 1):
        with tempfile.TemporaryDirectory() as store:
            os.environ |= {"RAWPMU_EVENTS_DIR": store, "JEVENTS_CACHEDIR": store}
            try:
                for source in sources:
                    rawpmu("events", "import", str(source))
                total = sum(counts)
                assert total, "no events were checked"
                print(f"# {total} events\nok {number} {name}", flush=True)
            except AssertionError as error:
                failed = 1
                print(f"# {error}\nnot ok {number} {name}", flush=True)
    print(f"1..{number}")
    return failed


sys.exit(main())
