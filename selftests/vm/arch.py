# SPDX-License-Identifier: GPL-2.0-only
"""The three architectures, under the names that each tool gives them."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    name: str  # the kernel's ARCH
    debian: str
    flavour: str  # of Debian's kernel
    triplet: str
    qemu: str
    console: str
    image: str  # in a kernel's build tree

    @property
    def native(self) -> bool:
        return self.qemu == platform.machine()

    @property
    def cross_compile(self) -> str:
        return f"{self.triplet}-"

    @property
    def compilers(self) -> list[str]:
        suffix = "" if self.native else "-" + self.triplet.replace("_", "-")
        return [f"gcc{suffix}", f"g++{suffix}"]


X86_64 = Arch("x86_64", "amd64", "amd64", "x86_64-linux-gnu", "x86_64", "ttyS0",
              "arch/x86/boot/bzImage")
ARM64 = Arch("arm64", "arm64", "arm64", "aarch64-linux-gnu", "aarch64", "ttyAMA0",
             "arch/arm64/boot/Image")
ARM = Arch("arm", "armhf", "armmp", "arm-linux-gnueabihf", "arm", "ttyAMA0",
           "arch/arm/boot/zImage")

ARCHES = (X86_64, ARM64, ARM)
HOST = next((arch for arch in ARCHES if arch.native), ARM)
