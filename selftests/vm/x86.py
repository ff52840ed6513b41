# SPDX-License-Identifier: GPL-2.0-only
"""Build Debian's QEMU with the PMU in x86-pmu/, since its own x86 CPUs have none."""

import shutil
from pathlib import Path

import debian
from arch import HOST
from host import HERE, JOBS, cached, digest, install, run, say

PROGRAM = "qemu-system-x86_64"
PATCH = HERE / "x86-pmu/hooks.patch"
MODEL = [HERE / "x86-pmu/pmu.c", HERE / "x86-pmu/pmu.h", HERE.parent / "common/model.h"]
PACKAGES = ["gcc", "libfdt-dev", "libglib2.0-dev", "libpixman-1-dev", "make", "meson",
            "ninja-build", "patch", "pkgconf", "zlib1g-dev"]
CONFIGURE = ["--target-list=x86_64-softmmu", "--without-default-features", "--enable-tcg",
             "--without-default-devices", "--with-devices-x86_64=pc", "--enable-fdt=system",
             "--with-git-submodules=ignore", "--disable-install-blobs", "--disable-debug-info",
             "--disable-stack-protector", "--disable-qom-cast-debug", "--disable-werror"]


def _build(folder: Path) -> None:
    install(PACKAGES)
    work = folder / "work"
    work.mkdir()
    tree = debian.archive(debian.STABLE, HOST.debian, "deb-src").source("qemu", work)
    run("patch", "-p1", "-i", PATCH, cwd=tree)
    for file in MODEL:
        shutil.copy(file, tree / "target/i386")
    (tree / "configs/devices/x86_64-softmmu/pc.mak").write_text("CONFIG_I440FX=y\n")
    say("compiling QEMU, which takes a few minutes")
    run("./configure", *CONFIGURE, cwd=tree)
    run("ninja", JOBS, "-C", tree / "build", PROGRAM)
    shutil.copy(tree / "build" / PROGRAM, folder)
    shutil.rmtree(work)


def emulator() -> list[str | Path]:
    install(["qemu-system-data", "seabios"])
    recipe = digest(*CONFIGURE, *(file.read_text() for file in (PATCH, *MODEL)))
    return [cached(f"qemu-{recipe}", _build) / PROGRAM,
            "-L", "/usr/share/seabios", "-L", "/usr/share/qemu"]
