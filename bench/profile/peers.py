#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""What a profile costs, beside perf record with perf report. The profiled program is left out."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECONDS = float(sys.argv[1]) if len(sys.argv) > 1 else 5
PYTHON = [sys.executable, "-c", "import json\nwhile True: json.loads(json.dumps({'a': [1.5] * 9}))"]


def cost(command):
    """Return the CPU seconds and peak MiB of a command that attaches to another process."""
    with tempfile.NamedTemporaryFile("r") as usage:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["time", "-f", "%M", "-o", usage.name, *command], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
                int(usage.read()) / 1024)


def compare(label, program, rate, ours, record, report):
    with subprocess.Popen(program, stdout=subprocess.DEVNULL) as subject, \
            tempfile.TemporaryDirectory() as folder:
        time.sleep(0.5)
        data = str(Path(folder) / "perf.data")
        target = ["-c", str(10**9 // rate), "-p", str(subject.pid), "--", "sleep", str(SECONDS)]
        mine = cost(["rawpmu", *ours, "-o", os.devnull, *target])
        first = cost(["perf", "record", "-N", "-B", "-o", data, *record, *target])
        subject.kill()
        second = cost(["perf", "report", "-i", data, "--stdio", *report])
    print(f"{label:36} {rate:6} {mine[0]:8.2f} {mine[1]:6.1f} {first[0] + second[0]:8.2f} "
          f"{max(first[1], second[1]):6.1f}", flush=True)


def main():
    print(f"{SECONDS:g} s of each{'Hz':>32} {'rawpmu s':>8} {'MiB':>6} {'perf s':>8} {'MiB':>6}")
    calls, loops = ["./calls", "1000000"], ["./loops", "64", "100", "1000000"]
    clock = ["-e", "cpu-clock"]
    stacks = ["profile", *clock, "--folded", os.devnull]
    for rate in 4000, 40000:
        compare("profile, Python", PYTHON, rate, ["profile", *clock], clock, [])
        compare("profile with stacks, a C program", calls, rate, stacks, [*clock, "-g"], [])
        for name, program in ("four loops", loops), ("Python", PYTHON):
            compare(f"addr --source timer, {name}", program, rate, ["addr", "--source", "timer"],
                    ["-e", "cpu-clock:u"], [])
        compare("addr --by buffer, four loops", loops, rate,
                ["addr", "--source", "timer", "--by", "buffer"], ["-e", "cpu-clock:u"], [])


main()
