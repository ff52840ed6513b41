# SPDX-License-Identifier: GPL-2.0-only
"""The kernels that guests boot, and the trees that modules are built against."""

import functools
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import debian
from arch import ARCHES, ARM, ARM64, HOST, X86_64, Arch
from host import CACHE, HERE, JOBS, SOURCE, Failure, Word, cached, digest, need, run, say

BOARDS = ("vexpress-v2p-ca9.dtb", "vexpress-v2p-ca15-tc1.dtb")


def linux_source() -> Path:
    """Return Linux's source tree, for kselftest, libperf, checkpatch and our own kernels."""
    def fill(tree: Path) -> None:
        need(["xz-utils"])
        debian.archive(debian.STABLE, HOST.debian).unpack(["linux-source-6.12"], tree)
        tarball = (tree / "usr/src/linux-source-6.12.tar.xz").rename(tree / "source.tar.xz")
        shutil.rmtree(tree / "usr")
        run("tar", "-x", "-Ixz -T0", "--strip-components=1", "-f", tarball, "-C", tree)
        tarball.unlink()

    return cached("linux-source-6.12", fill)


@functools.cache
def _options(tree: Path) -> set[str]:
    """Return the options that are built in, without their prefix."""
    config = tree / "include/config/auto.conf"
    if not config.exists():
        raise Failure(f"{tree} is no kernel's build tree; name the folder that has its .config")
    return set(re.findall(r"^CONFIG_(\w+)=y", config.read_text(), re.M))


def _kernel_make(arch: Arch, tree: Path) -> list[Word]:
    need(["bc", "bison", "flex", "libelf-dev", "make", *HOST.compilers, *arch.compilers])
    return ["make", "-s", JOBS, "-C", linux_source(), f"O={tree}", f"ARCH={arch.name}",
            f"CROSS_COMPILE={arch.cross_compile}"]


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """A folder of the cache with `image` to boot and `build` to compile modules against."""

    name: str
    arches: tuple[Arch, ...] = ARCHES
    is_debians: bool = True
    warnings: str = "-Werror"
    finds_leaks: bool = False
    slowness: int = 1  # multiplies time limits

    def folder(self, arch: Arch) -> Path:
        raise NotImplementedError

    def headers(self, arch: Arch) -> Path:
        return self.folder(arch) / "build"

    def image(self, arch: Arch) -> Path:
        return self.folder(arch) / "image"

    def device_tree(self, arch: Arch, name: str) -> Path:
        return self.folder(arch) / name

    def cross_compile(self, arch: Arch) -> str:
        return arch.cross_compile

    def has(self, arch: Arch, option: str) -> bool:
        return option in _options(self.headers(arch))

    def version(self, arch: Arch) -> tuple[int, int]:
        header = (self.headers(arch) / "include/generated/uapi/linux/version.h").read_text()
        code = int(header.partition("LINUX_VERSION_CODE")[2].split()[0])
        return code >> 16, code >> 8 & 0xff

    def boots(self, arch: Arch, device_tree: str) -> bool:
        return arch in self.arches and (not device_tree
                                        or self.device_tree(arch, device_tree).exists())

    def make(self, arch: Arch, modules: Path, *words: Word) -> str:
        return run(*self._make_command(arch, modules), *words)

    def _make_command(self, arch: Arch, modules: Path) -> list[Word]:
        return ["make", "-s", JOBS, "-C", self.headers(arch), f"M={modules}",
                f"ARCH={arch.name}", f"CROSS_COMPILE={self.cross_compile(arch)}",
                f"CC={self.cross_compile(arch)}gcc", "CONFIG_DEBUG_INFO_BTF_MODULES="]


@dataclass(frozen=True, kw_only=True)
class Packaged(Kernel):
    """One of Debian's kernels."""

    suite: str
    series: str = ""  # in the name of the metapackage, where a release has several

    def folder(self, arch: Arch) -> Path:
        return cached(f"linux-{self.name}-{arch.name}-{digest(*BOARDS)}",
                      lambda folder: self._fetch(arch, folder))

    def _fetch(self, arch: Arch, folder: Path) -> None:
        archive = debian.archive(self.suite, arch.debian)
        headers = next(name for name in archive.depends(f"linux-headers-{self.series}{arch.flavour}")
                       if name.startswith("linux-headers-"))
        self._fetch_image(archive, headers.removeprefix("linux-headers-"), folder)

        needs = archive.depends(headers)
        archive.unpack([headers, *(name for name in needs if name.endswith("-common"))], folder)
        kbuild = [name for name in needs if name.startswith("linux-kbuild-")]
        debian.archive(self.suite, HOST.debian).unpack(kbuild, folder)
        makefile = folder / "usr/src" / headers / "Makefile"
        makefile.write_text(re.sub(r"(?<=[\s=])/usr/src/", f"{folder}/usr/src/", makefile.read_text()))
        (folder / "build").symlink_to(f"usr/src/{headers}")

    @staticmethod
    def _fetch_image(archive: debian.Archive, release: str, folder: Path) -> None:
        package = f"linux-image-{release}"
        # Newer releases split the image from its modules.
        split = [name for name in archive.depends(package) if name.startswith("linux-binary-")]
        root = folder / "package"
        root.mkdir()
        archive.unpack(split[:1] or [package], root)
        next(path for path in root.rglob("vmlinuz*") if not path.is_symlink()).rename(folder / "image")
        for board in BOARDS:
            for tree in list(root.rglob(board)):
                shutil.copy(tree, folder)
        shutil.rmtree(root)


@dataclass(frozen=True, kw_only=True)
class Unstable(Packaged):
    """Its headers need its own release's compiler, so modules are built in a root of that."""

    TOOLS = ("base-files", "bash", "coreutils", "dash", "diffutils", "findutils", "grep", "kmod",
             "libdw1t64", "libelf1t64", "make", "mawk", "sed")
    ENTER = """root=$1 cache=$2 source=$3 modules=$4; shift 4
        for path in /proc /dev "$cache" "$source" "$modules"; do
            mkdir -p "$root$path" && mount --rbind "$path" "$root$path" || exit
        done
        exec unshare --root="$root" env PATH=/usr/bin:/usr/sbin TMPDIR=/tmp "$@"
    """

    def _root(self) -> Path:
        def fill(root: Path) -> None:
            archive = debian.archive(self.suite, HOST.debian)
            wanted = [*self.TOOLS, *(arch.compilers[0] for arch in self.arches)]
            archive.unpack(archive.closure(*wanted), root)
            (root / "usr/bin/awk").symlink_to("mawk")

        return cached(f"compilers-{self.suite}", fill)

    def _make_command(self, arch: Arch, modules: Path) -> list[Word]:
        return ["unshare", "--map-root-user", "--mount", "sh", "-c", self.ENTER, "sh", self._root(),
                CACHE, SOURCE, modules, *super()._make_command(arch, modules)]


@dataclass(frozen=True, kw_only=True)
class Configured(Kernel):
    """Built from Debian's source, with no more than the options in config/."""

    starts_from: tuple[str, ...] = ("profiling",)  # files of config/, which its own overrides

    def folder(self, arch: Arch) -> Path:
        shared = [f"{name}{suffix}" for name in self.starts_from for suffix in ("", f"-{arch.name}")]
        files = [HERE / "config" / name for name in ("base", arch.name, *shared, self.name)]
        lines = [line for file in files if file.exists()
                 for line in file.read_text().splitlines() if not line.startswith("#")]
        options = list({line.split("=")[0]: line for line in lines}.values())
        return cached(f"linux-{self.name}-{arch.name}-{digest(*options)}",
                      lambda folder: self._build(arch, options, folder))

    def _build(self, arch: Arch, options: list[str], folder: Path) -> None:
        tree, wanted = folder / "build", folder / "wanted.config"
        wanted.write_text("\n".join([*options, ""]))
        make = _kernel_make(arch, tree)
        run(*make, f"KCONFIG_ALLCONFIG={wanted}", "allnoconfig")
        # Kconfig silently drops an option whose dependencies are not met.
        chosen = (tree / ".config").read_text().splitlines()
        if ignored := [option for option in options
                       if (option.replace("=n", "=y") in chosen) == option.endswith("=n")]:
            raise Failure(f"the {self.name} kernel for {arch.name} ignores {' '.join(ignored)}")
        say(f"compiling the {self.name} kernel for {arch.name}, which takes several minutes")
        run(*make, Path(arch.image).name, "modules")
        shutil.copy(tree / arch.image, folder / "image")


@dataclass(frozen=True, kw_only=True)
class Stock(Kernel):
    """One of Linux's own configurations as it is, without its modules."""

    config: str
    board: str = ""  # its device tree; without one the kernel is only for building against

    def boots(self, arch: Arch, device_tree: str) -> bool:
        return arch in self.arches and bool(self.board) and device_tree == Path(self.board).name

    def folder(self, arch: Arch) -> Path:
        return cached(f"linux-{self.name}-{digest(self.config, self.board)}",
                      lambda folder: self._build(arch, folder))

    def _build(self, arch: Arch, folder: Path) -> None:
        need(["libssl-dev"])
        tree = folder / "build"
        make = [*_kernel_make(arch, tree), "KCFLAGS=-g0"]
        run(*make, self.config)
        say(f"compiling {self.config} for {arch.name}, which can take half an hour")
        run(*make, "vmlinux", "modules_prepare")
        shutil.copy(tree / "vmlinux.symvers", tree / "Module.symvers")
        if self.board:
            run(*make, Path(arch.image).name, self.board)
            shutil.copy(tree / arch.image, folder / "image")
            shutil.copy(tree / "arch" / arch.name / "boot/dts" / self.board, folder)


@dataclass(frozen=True, kw_only=True)
class Local(Kernel):
    """Somebody's own build tree or headers."""

    tree: Path
    own_image: Path | None = None
    own_compiler: str = ""  # as CROSS_COMPILE

    @staticmethod
    def at(tree: Path, image: Path | None = None, compiler: str = "") -> "Local":
        tree = tree.resolve()
        arches = tuple(arch for arch in ARCHES if arch.name.upper() in _options(tree))
        # An old kernel's own headers make a new compiler warn.
        return Local(name=f"{tree.name}-{digest(str(tree))}", arches=arches, warnings="",
                     is_debians=False, tree=tree, own_image=image, own_compiler=compiler)

    def headers(self, arch: Arch) -> Path:
        return self.tree

    def image(self, arch: Arch) -> Path:
        image = self.own_image or self.tree / arch.image
        if not image.exists():
            raise Failure(f"there is no {image} to boot; build it, or name the image in IMAGE")
        return image

    def device_tree(self, arch: Arch, name: str) -> Path:
        trees = self.tree / "arch" / arch.name / "boot/dts"
        return next(trees.rglob(name), trees / name)

    def cross_compile(self, arch: Arch) -> str:
        return self.own_compiler or arch.cross_compile


KERNELS: dict[str, Kernel] = {kernel.name: kernel for kernel in (
    Packaged(name="5.10", suite="bullseye"),
    Packaged(name="6.1", suite="bookworm"),
    Packaged(name="6.12", suite="bookworm", series="6.12-"),
    Unstable(name="sid", suite="sid"),
    Configured(name="vendor", arches=(ARM, ARM64)),
    Configured(name="no-tracing"),
    Configured(name="no-kprobes", arches=(ARM, ARM64)),
    Configured(name="thumb", arches=(ARM,)),
    Configured(name="64k", arches=(ARM64,)),
    Configured(name="rt", arches=(X86_64,), slowness=3),
    Configured(name="debug", finds_leaks=True, slowness=20),
    Stock(name="sunxi", arches=(ARM,), config="sunxi_defconfig",
          board="allwinner/sun8i-h3-orangepi-pc.dtb"),
    Stock(name="sama5", arches=(ARM,), config="sama5_defconfig"),
    Stock(name="imx", arches=(ARM,), config="imx_v6_v7_defconfig"),
    Stock(name="arm64-defconfig", arches=(ARM64,), config="defconfig"),
)}
DEFAULT = KERNELS["6.12"]
