# SPDX-License-Identifier: GPL-2.0-only
"""Print a prefix with the kernel's headers and our required libraries, built for musl."""

import shutil
from pathlib import Path

import debian
from arch import HOST
from host import JOBS, cached, install, run


def fill(root: Path) -> None:
    install(["autoconf", "automake", "cmake", "libtool", "musl-tools"])
    include, work = root / "include", root / "work"
    include.mkdir()
    work.mkdir()
    for name in ("linux", "asm-generic", f"{HOST.triplet}/asm"):
        (include / Path(name).name).symlink_to(f"/usr/include/{name}")
    env = {"CC": "musl-gcc", "CFLAGS": f"-O1 -fPIC -idirafter {include}"}
    archive = debian.archive(debian.STABLE, HOST.debian, "deb-src")

    mnl = archive.source("libmnl", work)
    run("autoreconf", "-i", cwd=mnl)
    run("./configure", f"--prefix={root}", "--enable-static", "--disable-shared", cwd=mnl, env=env)
    run("make", JOBS, "install", cwd=mnl)

    run("cmake", archive.source("json-c", work), f"-DCMAKE_INSTALL_PREFIX={root}",
        "-DCMAKE_INSTALL_LIBDIR=lib", "-DBUILD_SHARED_LIBS=OFF", "-DBUILD_TESTING=OFF",
        "-DDISABLE_WERROR=ON", cwd=work, env=env)
    run("make", JOBS, "install", cwd=work)
    shutil.rmtree(work)


if __name__ == "__main__":
    print(cached("musl-libraries", fill))
