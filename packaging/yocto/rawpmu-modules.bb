# SPDX-License-Identifier: MIT
SUMMARY = "The kernel modules of rawpmu"
require rawpmu.inc
inherit module

EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${S}"
MAKE_TARGETS = "modules"
