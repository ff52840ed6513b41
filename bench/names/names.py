#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""What event names cost beside libpfm4, by callgrind's instruction count, and what importing costs.

It imports Linux's files, or the folder that EVENT_DATA names.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

MODEL = "GenuineIntel-6-8F-8"
FIRST = "UOPS_ISSUED.ANY"


def run(*command: str) -> subprocess.CompletedProcess[str]:
    # The loader reads every variable, so a long environment would be counted too.
    env = {"PATH": os.environ["PATH"], "RAWPMU_EVENTS_DIR": str(work / "store"),
           "LIBPFM_FORCE_PMU": "spr"}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True)


def instructions(*command: str) -> int:
    log = run("valgrind", "--tool=callgrind", f"--callgrind-out-file={work}/out", *command).stderr
    return int(re.findall(r"Collected : (\d+)", log)[0])


def usage(*command: str) -> tuple[float, float]:
    """Return the seconds of CPU time, and the most MiB resident."""
    user, system, kib = run("time", "-f", "%U %S %M", *command).stderr.split()[-3:]
    return float(user) + float(system), int(kib) / 1024


def look_ups() -> None:
    listing = json.loads(run("rawpmu", "list", "--core", "--json", "--model", MODEL).stdout)
    names = [event["name"] for event in listing if event["source"] == "imported"]
    unknown = run("./theirs", *names).stdout.split()
    names = [name for name in names if name not in unknown]
    print(f"{'Sapphire Rapids':28}{'fresh process':>14}{'MiB':>6}{'further name':>14}")
    for title, command in (("rawpmu encode", ["rawpmu", "encode", "--model", MODEL]),
                           ("rawpmu_encode()", ["./ours"]), ("libpfm4", ["./theirs"])):
        fresh = instructions(*command, FIRST)
        further = (instructions(*command, FIRST, *names) - fresh) / len(names)
        print(f"{title:28}{fresh:14,}{usage(*command, FIRST)[1]:6.1f}{further:14,.0f}")
    print(f"In instructions. A further name is the mean of the {len(names)} that both know.\n")


def tenfold(data: Path) -> Path:
    """Return a tree with ten times the files, each copy under other names."""
    for source in data.rglob("*"):
        for copy in range(10):
            target = work / "tenfold" / str(copy) / source.relative_to(data)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.name == "mapfile.csv":
                text = source.read_text(encoding="utf-8")
                target.write_text(text.replace(".json", f".{copy}.json"), encoding="utf-8")
            elif source.suffix == ".json":
                target.with_suffix(f".{copy}.json").symlink_to(source)
    return work / "tenfold"


def imports(data: Path) -> None:
    print(f"{'Import':28}{'CPU seconds':>14}{'MiB':>6}{'store, MiB':>14}")
    for title, tree in (("ten times the files", tenfold(data)), (data.name, data)):
        shutil.rmtree(work / "store", ignore_errors=True)
        seconds, resident = usage("rawpmu", "events", "import", str(tree))
        size = (work / "store/events.store").stat().st_size / 2**20
        print(f"{title:28}{seconds:14.2f}{resident:6.0f}{size:14.1f}")
    print()


with tempfile.TemporaryDirectory() as folder:
    work = Path(folder)
    linux = Path(Path("linux-source").read_text(encoding="utf-8").strip())
    imports(Path(os.environ.get("EVENT_DATA") or linux / "tools/perf/pmu-events").resolve())
    look_ups()
