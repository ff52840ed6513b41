// SPDX-License-Identifier: GPL-2.0-only
/* What PAPI's tests call to say how they went. Their own versions need all of PAPI. */
#include <stdio.h>
#include <stdlib.h>

int TESTS_QUIET;

int tests_quiet(int argc, char **argv)
{
	return 1;
}

void test_hl_pass(const char *file)
{
	puts("PASSED");
	exit(0);
}

void test_fail(const char *file, int line, const char *call, int status)
{
	printf("%s failed with %d\n", call, status);
	exit(1);
}
