// SPDX-License-Identifier: MIT
/* Calls perf_event_open(), and explains why the kernel refused. */
#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/perf-event.h"
#include "util/system.h"

#define DEFAULT_PARANOID 2

int rp_perf_event_open(struct perf_event_attr *attr, int task, int cpu, int leader,
		       unsigned long flags)
{
	return (int)syscall(SYS_perf_event_open, attr, task, cpu, leader, flags);
}

static int highest_paranoid_for(const struct rp_perf_attempt *attempt)
{
	if (attempt->on_cpus)
		return 0;
	if (attempt->kernel_mode)
		return 1;
	return 2;
}

static void name_object(const struct rp_perf_attempt *attempt, char *text, size_t size)
{
	if (attempt->name)
		snprintf(text, size, "'%s'", attempt->name);
	else if (attempt->on_cpus)
		snprintf(text, size, "whole CPUs");
	else if (attempt->kernel_mode)
		snprintf(text, size, "kernel mode");
	else
		snprintf(text, size, "a program");
}

static void explain_denial(const struct rp_perf_attempt *attempt, char *text, size_t size)
{
	long paranoid = rp_read_number(RP_PERF_PARANOID, DEFAULT_PARANOID);
	int needed = highest_paranoid_for(attempt);
	char object[512];

	name_object(attempt, object, sizeof(object));
	if (!geteuid())
		snprintf(
			text, size,
			"perf may not %s %s, even as root; in a container allow perf_event_open and CAP_PERFMON, and check the kernel's lockdown and security modules",
			attempt->verb, object);
	else if (paranoid > needed)
		snprintf(
			text, size,
			"perf may not %s %s with kernel.perf_event_paranoid at %ld; set it to %d with 'sudo sysctl kernel.perf_event_paranoid=%d', or run as root",
			attempt->verb, object, paranoid, needed, needed);
	else
		snprintf(
			text, size,
			"perf may not %s %s, though kernel.perf_event_paranoid is %ld; run as root or as the task's owner, and in a container allow perf_event_open",
			attempt->verb, object, paranoid);
}

int rp_perf_explain(int err, const struct rp_perf_attempt *attempt, char *text, size_t size)
{
	switch (err) {
	case EACCES:
	case EPERM:
		explain_denial(attempt, text, size);
		return EACCES;
	case ENOSYS:
		snprintf(text, size, "this kernel has no perf; build it with CONFIG_PERF_EVENTS");
		return ENODEV;
	case EBUSY:
		snprintf(text, size,
			 "something else has reserved the PMU; see its holder in 'rawpmu info'");
		return EBUSY;
	default:
		return 0;
	}
}
