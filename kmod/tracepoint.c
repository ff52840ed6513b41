// SPDX-License-Identifier: GPL-2.0-only
/* Attaches to tracepoints by name, as the scheduler's are not exported. */
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "compat.h"
#include "tracepoint.h"

static void match(struct tracepoint *tracepoint, void *data)
{
	struct rawpmu_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

static int attach(struct rawpmu_probe *probe)
{
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match, probe);
	if (!probe->tracepoint)
		return -EOPNOTSUPP;
	return tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
}

static void detach(struct rawpmu_probe *probe)
{
	tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

int rawpmu_probes_attach(struct rawpmu_probe *probes)
{
	struct rawpmu_probe *probe;
	int err;

	for (probe = probes; probe->name; probe++) {
		err = attach(probe);
		if (err) {
			while (probe-- > probes)
				detach(probe);
			return err;
		}
	}
	return 0;
}

/* A probe may still be running afterwards, until tracepoint_synchronize_unregister(). */
void rawpmu_probes_detach(struct rawpmu_probe *probes)
{
	for (; probes->name; probes++)
		detach(probes);
}
