# SPDX-License-Identifier: GPL-2.0-only
"""Gather the guests' tests and benchmarks in one folder, to run on a real machine."""

import shutil
from pathlib import Path

import build
import suite
from arch import Arch
from host import SOURCE, say
from kernels import Local


def gather(arch: Arch, headers: Path) -> Path:
    folder = build.OUTPUT.parent / f"selftests-{arch.name}"
    shutil.rmtree(folder, ignore_errors=True)
    user = suite.user_space(arch)
    (folder / "bin").mkdir(parents=True)
    for path in user.commands():
        shutil.copy(path, folder / "bin", follow_symlinks=False)

    programs = []
    for makefile in sorted(SOURCE.glob("selftests/*/Makefile")):
        if makefile.parent.name in suite.ON_REQUEST:
            continue
        topic = user.topic(makefile.parent)
        shutil.copytree(topic.folder, folder / topic.folder.name, symlinks=True)
        programs += [f"{topic.folder.name}/{name} {topic.timeout}\n" for name in topic.programs]
    (folder / "programs").write_text("".join(programs))
    shutil.copy(SOURCE / "selftests/run", folder)
    for makefile in sorted(SOURCE.glob("bench/*/Makefile")):
        topic = user.topic(makefile.parent)
        if topic.programs:
            shutil.copytree(topic.folder, folder / "bench" / topic.folder.name, symlinks=True)

    if not (headers / "Makefile").exists():
        say(f"no modules were built: {headers} has no kernel headers; name them in KDIR")
        return folder
    (folder / "modules").mkdir()
    for module in build.modules(Local.at(headers), arch):
        shutil.copy(module, folder / "modules")
    return folder
