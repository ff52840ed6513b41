#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The Debian packages, unopened. `make test-install` installs them in a root of their own.
. ./source.sh

packages=$scratch/build/deb

four_packages() {
	build deb
	equal "$(for deb in "$packages"/*.deb; do dpkg-deb -f "$deb" Package; done |
		grep -v dbgsym | sort | xargs)" "librawpmu-dev librawpmu0 rawpmu rawpmu-dkms"
	equal "rawpmu $(dpkg-deb -f "$packages"/rawpmu_*.deb Version)" "$(rawpmu --version)"
}

check "make deb builds four packages of this version" four_packages
check "lintian finds nothing" sh -c "lintian --fail-on error,warning '$packages'/*.changes"
finish
