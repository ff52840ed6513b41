# SPDX-License-Identifier: GPL-2.0-only
"""A made-up machine with one vendor's metrics imported, on which ./evaluate computes them."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

PACKAGES, CPUS, BOXES = 2, 8, 3
NANOSECONDS = 1_700_000_000

UNCORE_FORMAT = {"event": "config:0-7,21", "umask": "config:8-15,32-63", "edge": "config:18",
                 "inv": "config:23", "thresh": "config:24-31", "ch_mask": "config2:0-11",
                 "fc_mask": "config2:12-14", "occ_sel": "config2:16-17",
                 "filter_tid": "config2:20-31"}
AMD_FORMAT = {"event": "config:0-7,32-37", "umask": "config:8-15,24-27", "enallcores": "config:47",
              "enallslices": "config:46", "sliceid": "config:48-50", "threadmask": "config:56-57",
              "rdwrmask": "config2:8-9"}
BOX_PMUS = "cha imc upi iio irp m2m m3upi m2pcie cbox arb mdf cxlcm cxldp m2hbm mchbm imc_free_running"
ALIASES = {
    "msr": "tsc aperf mperf smi",
    "power": "energy-pkg energy-ram energy-cores",
    "cstate_core": "c1-residency c3-residency c6-residency c7-residency",
    "cstate_pkg": " ".join(f"c{state}-residency" for state in (2, 3, 6, 7, 8, 9, 10)),
}


# As Linux's driver has them on Alder Lake.
SHARES = "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound"


def slots_of(model):
    return 8 if model[-4:-1] in ("d40", "d4f") else 5


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n", encoding="utf-8")


def make_cpus(folder, threads):
    write(folder / "online", f"0-{CPUS - 1}")
    write(folder / "present", f"0-{CPUS - 1}")
    for cpu in range(CPUS):
        for name, size in ("thread_siblings", threads), ("die_cpus", 4), ("package_cpus", 4):
            first = cpu - cpu % size
            write(folder / f"cpu{cpu}/topology/{name}_list", f"{first}-{first + size - 1}")


def make_hybrid(folder):
    for number, (name, cpus) in enumerate((("cpu_core", "0-3"), ("cpu_atom", "4-7")), 4):
        write(folder / name / "type", number)
        write(folder / name / "cpus", cpus)
    write(folder / "cpu_core/events/slots", "event=0,umask=4")
    for mask, name in enumerate(SHARES.split(), 0x80):
        write(folder / f"cpu_core/events/topdown-{name}", f"event=0,umask={mask}")


def make_pmus(folder, model):
    is_arm = model.startswith("0x")
    if model.startswith("GenuineIntel-6-97"):
        make_hybrid(folder)
    pmus = {name: {"event": "config:0-63"} for name in ALIASES}
    pmus |= {f"uncore_{name}_{box}": UNCORE_FORMAT for name in BOX_PMUS.split() for box in range(BOXES)}
    pmus |= dict.fromkeys(("uncore_pcu", "uncore_ubox", "uncore_clock"), UNCORE_FORMAT)
    pmus |= dict.fromkeys(("amd_l3", "amd_df", "amd_umc_0", "amd_umc_1"), AMD_FORMAT)
    if is_arm:
        pmus = {"armv8_pmuv3_0": {"event": "config:0-15"}}
        write(folder / "armv8_pmuv3_0/cpus", f"0-{CPUS - 1}")
        write(folder / "armv8_pmuv3_0/caps/slots", hex(slots_of(model)))
    for number, (name, formats) in enumerate(pmus.items(), 10):
        write(folder / name / "type", number)
        if name != "msr" and not is_arm:
            write(folder / name / "cpumask", "0,4")
        for term, bits in formats.items():
            write(folder / name / "format" / term, bits)
        for code, alias in enumerate(ALIASES.get(name, "").split()):
            write(folder / name / "events" / alias, f"event={code}")


class Refused(Exception):
    pass


class Machine:
    """Two packages of four CPUs. Each encoding has a random count of its own."""

    def __init__(self, model, store, threads, on_cpus):
        self.threads, self.on_cpus, self.slots = threads, on_cpus, slots_of(model)
        self.counts, self.encodings = {}, {}
        self.random = random.Random(model)
        self.sysfs = tempfile.TemporaryDirectory()
        make_cpus(Path(self.sysfs.name, "devices/system/cpu"), threads)
        make_pmus(Path(self.sysfs.name, "bus/event_source/devices"), model)
        self.env = os.environ | {"EVENTMAP": model, "RAWPMU_EVENTS_DIR": str(store),
                                 "SYSFS_PATH": self.sysfs.name}
        self.process = subprocess.Popen(["./evaluate", "cpus" if on_cpus else "task"], env=self.env,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self):
        self.process.communicate()
        self.sysfs.cleanup()

    def encode(self, event):
        """For each of its PMUs: the PMU, the three configs, and the modes that are left out."""
        if event not in self.encodings:
            done = subprocess.run(["rawpmu", "encode", "--json", event], env=self.env,
                                  capture_output=True, text=True, check=False)
            self.encodings[event] = [
                (row["pmu"], int(row["code"] or row["config"] or "0", 16), int(row["config1"] or "0", 16),
                 int(row["config2"] or "0", 16), row["exclude_user"], row["exclude_kernel"])
                for row in json.loads(done.stdout)]
        return self.encodings[event]

    def count(self, encodings):
        return sum(self.counts.setdefault(key, self.random.randrange(10**6, 10**7)) for key in encodings)

    def ask(self, lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()
        word, *rest = self.process.stdout.readline().rstrip("\n").split("\t")
        if word == "refused":
            raise Refused(rest[0])
        return rest or word

    def compute(self, metric):
        """The library's value."""
        counts = [NANOSECONDS if event == "duration_time" else self.count(self.encode(event))
                  for event in self.ask([metric])]
        return float(self.ask(counts))
