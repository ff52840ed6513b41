# SPDX-License-Identifier: GPL-2.0-only
"""Evaluates the vendors' formulas as Python, without any of the library's own reading of them."""

import math
import re

from stand_in import BOXES, CPUS, NANOSECONDS, PACKAGES

SECONDS = NANOSECONDS / 1e9
SHARES = {"RETIRING": 0, "BAD_SPECULATION": 1, "FRONTEND_BOUND": 2, "BACKEND_BOUND": 3,
          "HEAVY_OPERATIONS": 4, "BRANCH_MISPREDICTS": 5, "FETCH_LATENCY": 6, "MEMORY_BOUND": 7}
ENERGIES = {"FREERUN_PKG_ENERGY_STATUS": ("pkg", 2**14), "UNC_PKG_ENERGY_STATUS": ("pkg", 2**14),
            "FREERUN_DRAM_ENERGY_STATUS": ("ram", 2**16)}
FIELDS = {"c": (24, 0xff), "e": (18, 1), "i": (23, 1), "eq": (36, 1), "u": (8, 0xff)}


class Unknown(Exception):
    """The formula needs something that the vendor's files do not define."""


class Count(float):
    """The sum over an event's PMUs, which can also be taken one by one."""

    def __new__(cls, machine, encodings):
        if not encodings:
            raise Unknown
        self = super().__new__(cls, machine.count(encodings))
        self.parts = [machine.count([key]) for key in encodings]
        return self

    def __getitem__(self, index):
        return self.parts[index]


class Names(dict):
    """Looks a name up only when the formula gets to it."""

    def __init__(self, lookup, **known):
        super().__init__(min=min, max=max, abs=abs, **known)
        self.lookup = lookup

    def __missing__(self, name):
        return self.lookup(name)


def run(formula, names):
    try:
        return float(eval(formula.strip(), {"__builtins__": {}}, names))
    except ZeroDivisionError:
        return math.nan


def modified(key, modifier):
    pmu, config, config1, config2, no_user, no_kernel = key
    field = re.fullmatch(r"(c|eq|e|i|u)(0x[0-9a-f]+|\d+)", modifier)
    name, _, value = modifier.partition("=")
    if field:
        shift, mask = FIELDS[field[1]]
        config = config & ~(mask << shift) | int(field[2], 0) << shift
    elif name == "ocr_msr_val":
        config1 = int(value, 0)
    elif name == "filter1":
        config1 = int(value, 0) << 32
    elif name in ("sup", "user"):
        no_user, no_kernel = name == "sup", name == "user"
    else:
        assert name in ("perf_metrics", "percore", "one_unit"), modifier
    return pmu, config, config1, config2, no_user, no_kernel


def intel_event(machine, text, pmu, latencies):
    name, *modifiers = text.split(":")
    if modifiers == ["retire_latency"]:
        if name not in latencies:
            raise Unknown
        return latencies[name]["MEAN"]
    if name == "TSC":
        return machine.hertz * SECONDS * (CPUS if machine.on_cpus else 1)
    if name in ENERGIES:
        return Count(machine, machine.encode(f"power/energy-{ENERGIES[name][0]}/")) * ENERGIES[name][1]
    if name.startswith("PERF_METRICS."):
        return Count(machine, [(pmu, 0x8000 + (SHARES[name.split(".")[1]] << 8), 0, 0, False, False)])
    keys = [key for key in machine.encode(name) if key[0] == pmu or key[0].startswith("uncore")]
    for modifier in modifiers:
        keys = [modified(key, modifier.lower()) for key in keys]
    if "one_unit" in modifiers:
        return Count(machine, keys)[0] / PACKAGES
    return Count(machine, keys)


def intel(machine, metric, pmu, latencies):
    constants = {
        "HYPERTHREADING_ON": machine.threads > 1,
        "THREADS_PER_CORE": machine.threads,
        "DURATIONTIMEINMILLISECONDS": 1000 * SECONDS,
        "SOCKET_COUNT": PACKAGES,
        "CHAS_PER_SOCKET": BOXES,
        "CORES_PER_SOCKET": CPUS / PACKAGES / machine.threads,
        "system.sockets[0].cpus.count * system.socket_count": CPUS,
        "SYSTEM_TSC_FREQ": machine.hertz,
    }
    if re.search(r"\btsc\b", metric.get("BaseFormula", "")) or metric["Category"] == "TMA":
        constants["SYSTEM_TSC_FREQ"] *= SECONDS
    known = {entry["Alias"]: constants.get(entry["Name"]) for entry in metric["Constants"]}
    known |= {entry["Alias"]: int(entry["Name"]) for entry in metric["Constants"] if entry["Name"].isdigit()}
    events = {entry["Alias"]: entry["Name"] for entry in metric["Events"]}
    names = Names(lambda alias: intel_event(machine, events[alias], pmu, latencies),
                  DURATIONTIMEINSECONDS=SECONDS, source_count=lambda count: len(count.parts), **known)
    return run(re.sub(r"([<>]) =", r"\1=", metric["Formula"]), names)


def telemetry(machine, metric):
    return run(metric["formula"], Names(lambda name: Count(machine, machine.encode(name))))


class Linux:
    """perf's dialect. Each name becomes a call, since few would pass as Python's."""

    NAME = re.compile(r"(?<![\w.])(?:[a-zA-Z_#]|\\.)(?:[\w.:@]|\\.)*")
    WORDS = {"if", "else", "min", "max", "d_ratio", "source_count"}

    def __init__(self, machine, metrics, midr):
        self.machine, self.metrics, self.midr = machine, metrics, midr

    def is_at_least(self, wanted):
        return self.midr & 0xff0ffff0 == wanted & 0xff0ffff0 and self.midr >= wanted

    def encodings(self, name, pmu):
        keys = self.machine.encode(re.sub(r"\\(.)", r"\1", name.replace("@", "/")))
        return [key for key in keys if not pmu or key[0] == pmu or not key[0].startswith("cpu_")]

    def operand(self, name, metric):
        machine, pmu = self.machine, metric.get("Unit") if "cpu_" in metric.get("Unit", "") else None
        cores = CPUS / machine.threads
        # perf would set the residency of all cores or packages against the ticks of one CPU.
        clocks = cores if "cstate_core" in metric["MetricExpr"] else 1
        clocks = PACKAGES if "cstate_pkg" in metric["MetricExpr"] else clocks
        constants = {"#smt_on": machine.threads > 1, "#core_wide": machine.on_cpus or machine.threads == 1,
                     "#num_packages": PACKAGES, "#num_dies": PACKAGES, "#num_cores": cores,
                     "#num_cpus_online": CPUS, "#system_tsc_freq": machine.hertz, "#slots": machine.slots,
                     "duration_time": SECONDS, "tsc": machine.hertz * SECONDS * clocks}
        if name.lower() in constants:
            return constants[name.lower()]
        other = self.metrics.get((name.lower(), pmu))
        if other and other is not metric:
            return self.unscaled(other)
        return Count(machine, self.encodings(name, pmu))

    def unscaled(self, metric):
        def call(match):
            return match[0] if match[0] in self.WORDS else f"operand({match[0]!r})"

        text = re.sub(r"strcmp_cpuid_str\((\w+)\)", lambda match: str(int(self.is_at_least(int(match[1], 16)))),
                      metric["MetricExpr"])
        text = re.sub(r"has_event\(([^)]*)\)", lambda match: str(len(self.encodings(match[1], None))), text)
        names = Names(None, operand=lambda name: self.operand(name, metric),
                      d_ratio=lambda a, b: a / b if b else 0, source_count=lambda count: len(count.parts))
        return run(self.NAME.sub(call, text), names)

    def value(self, metric):
        factor = re.match(r"[\d.]+(e-?\d+)?", metric.get("ScaleUnit", "1"))
        return self.unscaled(metric) * float(factor[0] if factor else 1)
