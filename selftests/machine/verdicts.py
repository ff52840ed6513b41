#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The runner must fail whatever did not plainly pass."""

import os
import sys

sys.path.insert(0, os.environ["RAWPMU_SOURCE"] + "/selftests/vm")
from tap import INJECTING, Outcome, judge

GOOD = ["1..1", "ok 1 a"]
SKIP = ["1..1", "ok 1 a # SKIP needs perf"]
VMALLOC = ["a: vmalloc error: size 4096", "CPU: 0 PID: 1", "Call trace:"]

CASES = [
    ("a pass", Outcome(GOOD), "passed"),
    ("a failure", Outcome(["1..1", "not ok 1 a"], status=1), "failed"),
    ("silence", Outcome(), "failed"),
    ("too few results", Outcome(["1..2", "ok 1 a"]), "passed failed"),
    ("a bad exit status", Outcome(GOOD, status=139), "passed failed"),
    ("a hang", Outcome(GOOD, accident="no end after 1 s"), "passed failed"),
    ("a kernel warning", Outcome(GOOD, ["[ 1.0] WARNING: CPU: 0 PID: 1"]), "passed failed"),
    ("a lockdep report", Outcome(GOOD, ["INFO: trying to register"]), "passed failed"),
    ("a slow NMI", Outcome(GOOD, ["INFO: NMI handler took too long"]), "passed"),
    ("a failed vmalloc", Outcome(GOOD, VMALLOC), "passed failed"),
    ("a vmalloc made to fail", Outcome(GOOD, [INJECTING, *VMALLOC]), "passed"),
    ("a warning after that", Outcome(GOOD, [INJECTING, *VMALLOC, "BUG: "]), "passed failed"),
    ("a skip for a missing feature", Outcome(SKIP), "skipped"),
    ("a skip for a present feature", Outcome(["1..1", "ok 1 a # SKIP needs smp"]), "failed"),
    ("a skip for an absence", Outcome(["1..1", "ok 1 a # SKIP needs no-perf"]), "failed"),
    ("a skip in other words", Outcome(["1..1", "ok 1 a # SKIP later"]), "failed"),
    ("an expected failure", Outcome(["1..1", "ok 1 a # XFAIL known"]), "failed"),
]

print(f"1..{len(CASES)}")
for number, (name, outcome, wanted) in enumerate(CASES, 1):
    got = " ".join(case.verdict.value for case in judge(outcome, {"smp"}))
    print(f"{'ok' if got == wanted else 'not ok'} {number} {name} is judged {got}")
