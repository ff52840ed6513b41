// SPDX-License-Identifier: GPL-2.0-only
/* has_feature() for scripts: print the first argument that the machine does not satisfy. */
#include "machine-features.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!has_feature(argv[i])) {
			puts(argv[i]);
			return 1;
		}
	}
	return 0;
}
