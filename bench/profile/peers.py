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

# Hz and seconds. Some kernels drop samples at higher rates, and a dropped sample costs nothing.
RUNS = (4000, 5), (10000, 20)
PYTHON = [sys.executable, "-c", "import json\nwhile True: json.loads(json.dumps({'a': [1.5] * 9}))"]


def cost(command):
    """Return the CPU seconds and peak MiB of a command that attaches to another process."""
    with tempfile.NamedTemporaryFile("r") as usage:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        said = subprocess.run(["time", "-f", "%M", "-o", usage.name, *command], check=True, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        for line in said.splitlines():
            if "lost" in line:
                print(f"    {command[0]} {command[1]} said: {line}")
        return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
                int(usage.read()) / 1024)


def compare(label, program, run, ours, record):
    rate, seconds = run
    with subprocess.Popen(program, stdout=subprocess.DEVNULL) as subject, \
            tempfile.TemporaryDirectory() as folder:
        time.sleep(0.5)
        data = str(Path(folder) / "perf.data")
        target = ["-c", str(10**9 // rate), "-p", str(subject.pid), "--", "sleep", str(seconds)]
        mine = cost(["rawpmu", *ours, "-o", os.devnull, *target])
        first = cost(["perf", "record", "-N", "-B", "-o", data, *record, *target])
        subject.kill()
        second = cost(["perf", "report", "-i", data, "--stdio"])
    print(f"{label:36} {rate:6} {seconds:3} {mine[0]:8.2f} {mine[1]:6.1f} "
          f"{first[0] + second[0]:8.2f} {max(first[1], second[1]):6.1f}", flush=True)


def main():
    print(f"{'Hz':>43} {'s':>3} {'rawpmu s':>8} {'MiB':>6} {'perf s':>8} {'MiB':>6}")
    calls, loops = ["./calls", "1000000"], ["./loops", "64", "100", "1000000"]
    clock = ["-e", "cpu-clock"]
    stacks = ["profile", *clock, "--folded", os.devnull]
    for run in RUNS:
        compare("profile, Python", PYTHON, run, ["profile", *clock], clock)
        compare("profile with stacks, a C program", calls, run, stacks, [*clock, "-g"])
        for name, program in ("four loops", loops), ("Python", PYTHON):
            compare(f"addr --source timer, {name}", program, run, ["addr", "--source", "timer"],
                    ["-e", "cpu-clock:u"])
        compare("addr --by buffer, four loops", loops, run,
                ["addr", "--source", "timer", "--by", "buffer"], ["-e", "cpu-clock:u"])


main()
