// SPDX-License-Identifier: MIT
#include <interrupts.h>
#include <jevents.h>
#include <rdpmc.h>
#include <string.h>

#include "compat.h"

static _Thread_local struct rdpmc_ctx counter;
static _Thread_local bool counting;

/* jevents' one code means something else on AMD and Arm. */
static const char *interrupt_event(void)
{
	const char *id = rawpmu_model_core(NULL, 0)->id;

	if (!strncmp(id, "0x", 2))
		return "EXC_IRQ:u";
	return strstr(id, "Intel") ? "r1cb:u" : "r2c:u";
}

void interrupts_init(void)
{
	struct perf_event_attr attr;

	interrupts_exit();
	if (resolve_event(interrupt_event(), &attr)) {
		fprintf(stderr, "Cannot count interrupts: %s\n", rawpmu_last_error());
		return;
	}
	attr.sample_period = 0;
	counting = !rdpmc_open_attr(&attr, &counter, NULL);
}

unsigned long long get_interrupts(void)
{
	return counting ? rdpmc_read(&counter) : 0;
}

void interrupts_exit(void)
{
	if (counting)
		rdpmc_close(&counter);
	counting = false;
}
