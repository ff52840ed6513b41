// SPDX-License-Identifier: GPL-2.0-only
/* What the harness spends on a sample, on the back end that the argument names. */
#include <inttypes.h>

#include "samples.h"

int main(int argc, char **argv)
{
	struct rawpmu_set *meter = started(LAP_METER, argv[1]);

	if (!meter) {
		printf("%s: %s\n", argv[1], rawpmu_last_error());
		return 0;
	}
	printf(LAP_METER " for a sample, %s: one event %" PRIu64, argv[1],
	       cost_of_sample(meter, "instructions", argv[1]));
	printf(", two events %" PRIu64 "\n",
	       cost_of_sample(meter, "instructions,instructions", argv[1]));
	rawpmu_close(meter);
	return 0;
}
