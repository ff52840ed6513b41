# SPDX-License-Identifier: GPL-2.0-only
"""A guest's whole file system, written as the cpio archive that Linux unpacks at boot."""

import os
import stat
from pathlib import Path, PurePosixPath

import sysroot
from arch import Arch
from host import HERE


class Initramfs:
    def __init__(self, arch: Arch) -> None:
        self._entries: dict[str, tuple[int, bytes]] = {}
        self.add(arch, {"/init": HERE / "init", "/bin/busybox": sysroot.find(arch, "busybox")})

    def add(self, arch: Arch, files: dict[str, Path]) -> None:
        """Add files and folders by their paths in the guest, and the libraries that they need."""
        flat = dict(files)
        for name, path in files.items():
            flat |= {f"{name}/{inner.relative_to(path)}": inner for inner in path.rglob("*")}
        flat = {name: path for name, path in flat.items() if not path.is_dir()}
        for name, path in flat.items():
            if path.is_symlink() and "/" not in (target := os.readlink(path)):
                self._put(name, stat.S_IFLNK | 0o777, target.encode())
            else:
                self._put(name, path.stat().st_mode | 0o444, path.read_bytes())
        programs = [path for path in flat.values() if os.access(path, os.X_OK) or path.suffix == ".so"]
        for name, path in sysroot.libraries(arch, programs).items():
            self._put(name, stat.S_IFREG | 0o755, path.read_bytes())

    def add_text(self, name: str, text: str) -> None:
        self._put(name, stat.S_IFREG | 0o755, text.encode())

    def _put(self, name: str, mode: int, data: bytes) -> None:
        path = PurePosixPath(name).relative_to("/")
        for parent in reversed(path.parents[:-1]):
            self._entries.setdefault(str(parent), (stat.S_IFDIR | 0o755, b""))
        self._entries[str(path)] = (mode, data)

    def write(self, path: Path) -> None:
        entries = [*self._entries.items(), ("TRAILER!!!", (0, b""))]
        with path.open("wb") as archive:
            for inode, (name, (mode, data)) in enumerate(entries, 1):
                label = name.encode() + b"\0"
                fields = (inode, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(label), 0)
                header = b"070701" + b"".join(b"%08x" % field for field in fields) + label
                for part in (header, data):
                    archive.write(part + bytes(-len(part) % 4))
