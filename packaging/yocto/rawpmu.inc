# SPDX-License-Identifier: MIT
LICENSE = "MIT & GPL-2.0-only"
LIC_FILES_CHKSUM = "file://LICENSES/MIT.txt;md5=4d8606668186cbf7e1bfabf2637d5616 \
                    file://LICENSES/GPL-2.0-only.txt;md5=b234ee4d69f5fce4486a80fdaf4a4263"
SRC_URI = "git://${@os.path.realpath(d.getVar('RAWPMU_CHECKOUT'))};protocol=file;branch=main"
SRCREV = "${AUTOREV}"
PV = "0+git${SRCPV}"
S = "${WORKDIR}/git"
COMPATIBLE_HOST = "(x86_64|aarch64|arm).*-linux"
