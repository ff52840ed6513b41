// SPDX-License-Identifier: GPL-2.0-only
/* A load as jevents' addr takes it: 3 pages are touched in preparation, and 9 under the profile. */
#define PAGE 4096

static volatile char prepared[3][PAGE] __attribute__((aligned(PAGE)));
static volatile char loaded[9][PAGE] __attribute__((aligned(PAGE)));

void test_init(void)
{
	for (int page = 0; page < 3; page++)
		prepared[page][0] = 1;
}

void test_load(void)
{
	for (int page = 0; page < 9 && prepared[0][0]; page++)
		loaded[page][0] = 1;
}
