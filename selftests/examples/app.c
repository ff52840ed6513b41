// SPDX-License-Identifier: GPL-2.0-only
/* The ./app of the manual's examples. It touches some memory, for those that sample addresses. */
#include "spin.h"

static volatile char pages[64][4096];

int main(void)
{
	for (int page = 0; page < 64; page++)
		pages[page][0] = 1;
	spin(1000000);
	return 0;
}
