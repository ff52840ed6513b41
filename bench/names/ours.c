// SPDX-License-Identifier: GPL-2.0-only
/* Encodes its arguments for Sapphire Rapids, by the library alone. */
#include <err.h>
#include <linux/perf_event.h>
#include <rawpmu/events.h>

static int keep(void *attr, const struct rawpmu_event *event)
{
	*(struct perf_event_attr *)attr = *event->attr;
	return 0;
}

int main(int argc, char **argv)
{
	struct rawpmu_model *model;
	struct perf_event_attr attr;
	int failure = rawpmu_model_open(&model, "GenuineIntel-6-8F-8", NULL);

	for (int i = 1; !failure && i < argc; i++)
		failure = rawpmu_encode(model, argv[i], keep, &attr);
	if (failure)
		errx(1, "%s", rawpmu_last_error());
	return 0;
}
