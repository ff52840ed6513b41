# SPDX-License-Identifier: GPL-2.0-only
"""The machines that tests run on. selftests/common/machine-features.h says what each feature means."""

from dataclasses import dataclass

from arch import ARM, ARM64, X86_64, Arch
from kernels import Kernel

# What every guest has, unless its kernel lacks it.
COMMON = "emulated perf-events tracepoints kprobes"

# What a program cannot find out by itself, and is told in $RAWPMU_FEATURES.
DECLARED = {"emulated", "exact", "frozen", "model", "msr-faults", "watchpoints"}


@dataclass(frozen=True)
class Guest:
    name: str
    arch: Arch
    cpu: str
    features: str
    topics: str = ""  # the only ones that a full run gives it, to keep that run short
    machine: str = ""
    device_tree: str = ""

    def has(self, feature: str) -> bool:
        return feature in self.features.split()

    def features_under(self, kernel: Kernel, programs: Arch) -> set[str]:
        """Return what programs of one architecture must find here."""
        features = set(f"{COMMON} {self.features} {kernel.adds}".split())
        if programs == self.arch:
            features.discard("compat")
        return features - set(kernel.lacks.split())

    @property
    def program_arches(self) -> list[Arch]:
        return [self.arch, ARM] if self.has("compat") else [self.arch]


ARMV7 = "arm armv7 pmu"
ARMV8 = "arm armv8 arm64 pmu watchpoints"
X86 = "x86 smp suspend watchpoints"
INTEL = f"{X86} intel pmu model exact"
AMD = f"{X86} amd pmu model exact"
PERF = "perf perf-reads"

# A new row for a variation of the hardware needs only the topics that touch registers.
CORE = "machine module count"

# Arm counts instructions only under -icount, where CPUs share the count: `exact` excludes `smp`.
GUESTS = {guest.name: guest for guest in (
    Guest("armv7", ARM, "cortex-a15", f"{ARMV7} exact"),
    Guest("armv7-smp", ARM, "cortex-a7", f"{ARMV7} smp", f"{CORE} survive"),
    Guest("armv7-frozen", ARM, "cortex-a9", f"{ARMV7} frozen", CORE, "vexpress-a9",
          "vexpress-v2p-ca9.dtb"),
    Guest("aarch32", ARM, "max", "arm armv8 pmu exact", CORE),
    Guest("arm64", ARM64, "cortex-a53", f"{ARMV8} exact compat"),
    Guest("arm64-smp", ARM64, "cortex-a72", f"{ARMV8} smp compat", f"{CORE} survive"),
    Guest("arm64-perf", ARM64, "cortex-a53", f"{ARMV8} {PERF} exact compat"),
    Guest("arm64-perf-smp", ARM64, "cortex-a72", f"{ARMV8} {PERF} smp", f"{CORE} survive"),
    Guest("arm64-nopmu", ARM64, "cortex-a53,pmu=off", "arm armv8 arm64 watchpoints", CORE),
)}
