#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Hold every vendor's metric to an evaluation of its formula on the same counts.

Usage: metrics.py [FOLDER]...

The folders hold intel-perfmon, linux-pmu-events and arm-telemetry. Without any it takes a few
cores from the source tree that ./linux-source names.
"""

import csv
import itertools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import dialects
from stand_in import Machine, Refused

LINUX_X86 = {"alderlake": "GenuineIntel-6-97-2", "skylakex": "GenuineIntel-6-55-4",
             "amdzen1": "AuthenticAMD-23-1-0", "amdzen2": "AuthenticAMD-23-31-0",
             "amdzen3": "AuthenticAMD-25-1-0", "amdzen4": "AuthenticAMD-25-11-0",
             "amdzen5": "AuthenticAMD-26-2-0"}
QUICK = ("amdzen4", "arm/neoverse-n2-v2")
FIRST_LEVEL = re.compile(r"(cpu_\w+/)?(?:tma_)?(retiring|bad_speculation|frontend_bound|backend_bound)/?", re.I)
FOR_OTHER_TARGETS = re.compile("valid only for|outside the cores|give each CPU a row")


@dataclass
class Case:
    name: str
    model: str
    sources: list
    metrics: object  # takes a machine, and gives each metric's name, formula and vendor's entry


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def find(roots, path):
    return next((root / path for root in roots if (root / path).exists()), None)


def make_up_uncore(path, metrics, defined):
    """Not every core's uncore file is at hand, and a formula is right or wrong without it."""
    used = {event["Name"].split(":")[0] for metric in metrics for event in metric["Events"]}
    names = sorted(name for name in used - defined - dialects.ENERGIES.keys() if name.startswith("UNC_"))
    events = [{"EventName": name, "Unit": "CHA", "EventCode": hex(code), "UMask": "0xee"}
              for code, name in enumerate(names, 1)]
    path.write_text(json.dumps({"Events": events}), encoding="utf-8")
    return bool(events)


def intel_metrics(metrics, pmu, latencies, machine):
    for metric in metrics:
        name = metric["MetricName"] if pmu == "cpu" else f"{pmu}/{metric['MetricName']}/"
        yield name, partial(dialects.intel, machine, metric, pmu, latencies), metric


def intel_case(roots, rows, chosen, tree):
    """Copies one core's files into a tree of its own, as they lie in several folders."""
    rows = [row for row in rows if row[0] == chosen[0] and find(roots, row[2][1:])]
    metrics = load(find(roots, chosen[2][1:]))["Metrics"]
    latencies, defined = {}, set()
    for row in rows:
        path = tree / row[2][1:]
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(find(roots, row[2][1:]), path)
        latencies |= load(path).get("Data", {})
        defined |= {event["EventName"] for event in load(path).get("Events", [])}
    if make_up_uncore(tree / "more.json", metrics, defined):
        rows.append([chosen[0], "V1", "/more.json", "uncore", "", "", ""])
    (tree / "mapfile.csv").write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
    return Case(f"Intel's {Path(chosen[2]).stem}", re.sub(r"\[(.).*", r"\1", chosen[0]), [tree],
                partial(intel_metrics, metrics, "cpu_core" if chosen[6] else "cpu", latencies))


def intel_cases(folders, scratch):
    roots = [folder / "intel-perfmon" for folder in reversed(folders)]
    mapfile = find(roots, "mapfile.csv")
    rows = list(csv.reader(mapfile.read_text(encoding="utf-8").splitlines())) if mapfile else []
    chosen = {row[2]: row for row in reversed(rows) if row[3] == "metrics" and find(roots, row[2][1:])}
    for row in chosen.values():
        yield intel_case(roots, rows, row, Path(tempfile.mkdtemp(dir=scratch)))


def linux_metrics(entries, model, machine):
    def pmu_of(metric):
        return metric["Unit"] if "cpu_" in metric.get("Unit", "") else None

    by_name = {(metric["MetricName"].lower(), pmu_of(metric)): metric for metric in entries}
    dialect = dialects.Linux(machine, by_name, int(model, 16) if model.startswith("0x") else 0)
    for (name, pmu), metric in by_name.items():
        yield f"{pmu}/{name}/" if pmu else name, partial(dialect.value, metric), metric


def entries_in(folder):
    lists = (load(path) for path in sorted(folder.glob("*.json")))
    return [entry for entries in lists if isinstance(entries, list) for entry in entries]


def linux_cases(arch, wanted):
    rows = [line.split(",") for line in (arch / "arm64/mapfile.csv").read_text(encoding="utf-8").splitlines()]
    cores = [("x86", folder, model) for folder, model in LINUX_X86.items()]
    cores += [("arm64", row[2], row[0]) for row in rows if row[0].startswith("0x")]
    for family, folder, model in cores:
        standard = {entry["MetricName"]: entry for entry in entries_in(arch / family) if "MetricName" in entry}
        entries = [standard.get(entry.get("ArchStdEvent"), {}) | entry for entry in entries_in(arch / family / folder)]
        entries = [entry for entry in entries if "MetricExpr" in entry and "MetricName" in entry]
        if entries and (not wanted or folder in wanted):
            yield Case(f"Linux's {folder} as {model}", model, [arch / family],
                       partial(linux_metrics, entries, model))


def telemetry_metrics(metrics, machine):
    for name, metric in metrics.items():
        yield name, partial(dialects.telemetry, machine, metric), metric


def telemetry_cases(folder):
    for path in sorted(folder.glob("*.json")):
        file = load(path)
        core = file["product_configuration"]
        midr = (int(core["implementer"], 16) << 24 | int(core["major_revision"]) << 20 | 0xf << 16 |
                int(core["part_num"], 16) << 4 | int(core["minor_revision"]))
        # All of them, so that each core has to find its own revision's.
        yield Case(f"Arm's {path.stem}", hex(midr), sorted(folder.glob("*.json")),
                   partial(telemetry_metrics, file["metrics"]))


def cases(folders, scratch):
    if not folders:
        source = Path(Path("linux-source").read_text(encoding="utf-8").strip())
        yield from linux_cases(source / "tools/perf/pmu-events/arch", QUICK)
    yield from intel_cases(folders, scratch)
    for folder in folders:
        if (folder / "linux-pmu-events").exists():
            yield from linux_cases(folder / "linux-pmu-events/arch", None)
        yield from telemetry_cases(folder / "arm-telemetry")


def is_valid_for(machine, entry):
    levels = entry.get("ResolutionLevels")
    if not levels or machine.on_cpus or "THREAD" in levels:
        return True
    return machine.threads == 1 and "CORE" in levels


def judge(machine, name, formula, entry):
    """Gives "equal", "for other targets" or "undefined", or else what is wrong."""
    try:
        got = machine.compute(name)
    except Refused as why:
        if FOR_OTHER_TARGETS.search(str(why)):
            return "for other targets"
        got = why
    try:
        wanted = formula()
    except dialects.Unknown:
        return "undefined" if isinstance(got, Refused) else f"{name}: {got}, from an undefined event"
    if isinstance(got, Refused) and math.isnan(wanted):
        return "equal"
    # The library's own cpi comes first, and is right for any target.
    if not is_valid_for(machine, entry) and name != "cpi":
        return f"{name}: computed for a target that is not among {entry['ResolutionLevels']}"
    if isinstance(got, Refused) or not math.isclose(got, wanted, rel_tol=1e-9, abs_tol=1e-9):
        return f"{name}: {got}, not {wanted}"
    return "equal"


def has_same_method(machine, case, name):
    """Intel's files take the slots' shares from a register, and with SMT they sum whole cores."""
    if re.search("hisilicon|ampere", case.name):
        return False
    if "Intel" not in case.model or name.startswith("cpu_atom/"):
        return True
    return machine.threads == 1 and not machine.encode("TOPDOWN.SLOTS")


def check_first_level(machine, case):
    """Gives the faults of the built-in shares, each on several draws of the counts."""
    shares = [(match, formula) for name, formula, _ in case.metrics(machine)
              if (match := FIRST_LEVEL.fullmatch(name)) and has_same_method(machine, case, name)]
    for _, (match, formula) in itertools.product(range(8), shares):
        machine.counts.clear()
        row = match[2].lower().replace("_", "-")
        got = machine.compute(f"topdown:1\t{match[1]}{row}/" if match[1] else f"topdown:1\t{row}")
        wanted = min(max(formula(), 0), 100)
        if not math.isclose(got, wanted, abs_tol=1e-6):
            yield f"the built-in {match[0]}: {got}, not {wanted}"
    if shares:
        print(f"# compared {len(shares)} built-in shares")


def check(case, store):
    """On all CPUs with SMT; and for a task, without SMT and with it."""
    subprocess.run(["rawpmu", "events", "import", *case.sources], check=True, capture_output=True,
                   env=os.environ | {"RAWPMU_EVENTS_DIR": str(store)})
    faults, counts = [], []
    for threads, on_cpus in (2, True), (1, False), (2, False):
        machine = Machine(case.model, store, threads, on_cpus)
        machine.hertz = machine.compute("hertz=#system_tsc_freq") if "0x" not in case.model else 0
        verdicts = [judge(machine, *metric) for metric in case.metrics(machine)]
        if not on_cpus:
            faults += check_first_level(machine, case)
        machine.close()
        faults += [text for text in verdicts if ":" in text]
        counts.append(verdicts.count("equal"))
        if on_cpus:
            total, undefined = len(verdicts), verdicts.count("undefined")
    if counts[0] < 0.95 * (total - undefined) or undefined > 0.1 * total:
        faults.append("too few were computed")
    for fault in faults[:10]:
        print("#", fault)
    print(f"# of {total}, equal: {counts[0]} on CPUs, {counts[1]} for a task, {counts[2]} for a task with SMT; "
          f"{undefined} need what no file defines; {len(faults)} faults")
    return not faults


def main():
    print("TAP version 13")
    passed = []
    with tempfile.TemporaryDirectory() as scratch:
        for number, case in enumerate(cases([Path(text).resolve() for text in sys.argv[1:]], scratch), 1):
            passed.append(check(case, Path(scratch, f"store{number}")))
            print("ok" if passed[-1] else "not ok", number, case.name, flush=True)
    print(f"1..{len(passed)}")
    return not passed or not all(passed)


if __name__ == "__main__":
    sys.exit(main())
