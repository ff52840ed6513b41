// SPDX-License-Identifier: GPL-2.0-only
/* A program as PAPI's manual has it. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
	int retval = PAPI_hl_region_begin("computation");

	if (retval == PAPI_OK)
		retval = PAPI_hl_read("computation");
	if (retval == PAPI_OK)
		retval = PAPI_hl_region_end("computation");
	if (retval == PAPI_OK)
		retval = PAPI_hl_stop();
	if (retval != PAPI_OK)
		puts(PAPI_strerror(retval));
	return retval;
}
