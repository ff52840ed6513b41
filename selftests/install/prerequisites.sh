#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# How make installs what the host lacks, with stand-ins for apt and dpkg.

. ../common/tap.sh

stand_in() {
	printf '#!/bin/sh\ncd "%s" && %s\n' "$scratch" "$2" >"$scratch/bin/$1"
	chmod +x "$scratch/bin/$1"
}

# shellcheck disable=SC2016
jobs_that_want_one_package_install_it_once() {
	mkdir "$scratch/bin"
	stand_in sudo '"$@"'
	stand_in dpkg-query 'cat installed'
	stand_in apt-get 'sleep 0.2; case $* in *install*) echo installed absent >>installed ;; esac'
	for _ in 1 2 3; do
		PATH=$scratch/bin:$PATH "$RAWPMU_SOURCE/scripts/install-packages" absent &
	done
	wait
	equal "$(cat "$scratch/installed")" "installed absent"
}

check "jobs that want one package install it once" jobs_that_want_one_package_install_it_once
finish
