// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <rawpmu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/common.h"
#include "fields.h"

#define FIRST_FIXED 32

bool choose_model(struct model_choice *choice, int option, const char *argument)
{
	if (option == 'm')
		choice->name = argument;
	else if (option == 'f')
		choice->file = argument;
	return option == 'm' || option == 'f';
}

int open_model(const struct model_choice *choice, struct rawpmu_model **model)
{
	/* Without this, libpfm4 knows only this machine's names. */
	if (choice->name)
		putenv((char *)"LIBPFM_ENCODE_INACTIVE=1");
	return rawpmu_model_open(model, choice->name, choice->file);
}

bool is_here(const struct rawpmu_core_type *core)
{
	const struct rawpmu_core_type *here;

	for (unsigned int i = 0; (here = rawpmu_model_core(NULL, i)); i++)
		if (!strcmp(here->name, core->name))
			return true;
	return false;
}

char *format_raw(const struct rawpmu_event *event, const char *perf, size_t length, char *text)
{
	const char *modifiers = perf + length;
	/* On a hybrid, a bare code would be opened on both sides, and mean another event on one. */
	bool side = event->core->hardware_id && !strncmp(event->pmu, "cpu_", 4);
	uint64_t code = event->code;
	char *end;

	if (side)
		text = stpcpy(stpcpy(text, event->pmu), "/");
	*text = 'r';
	end = text + 1 + (67u - __builtin_clzll(code | 1)) / 4;
	for (char *at = end; --at > text; code >>= 4)
		*at = "0123456789abcdef"[code & 0xf];
	while (modifiers > perf && modifiers[-1] != '/' && modifiers[-1] != ':')
		modifiers--;
	length = modifiers == perf ? 0 : perf + length - modifiers;
	if (side || length) {
		*end++ = side ? '/' : ':';
		end = mempcpy(end, modifiers, length);
	}
	*end = '\0';
	return end;
}

void warn_of_raw_code(const char *name, const struct rawpmu_event *event, const char *perf)
{
	if (needs_more(event))
		warnx("warning: a raw code cannot carry the extra register (config1=0x%llx) that %s needs; use %s",
		      event->attr->config1, name, perf);
}

static const char *try_uncore(const struct rawpmu_event *event)
{
	static char why[256];
	struct perf_event_attr attr = *event->attr;
	char paranoid[16] = "unknown";
	FILE *setting;
	int fd;

	attr.disabled = 1;
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, (int)strtol(event->cpus, NULL, 10), -1,
			  PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	snprintf(why, sizeof(why), "the kernel refuses it: %m");
	if (errno != EACCES && errno != EPERM)
		return why;
	setting = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
	if (setting && fgets(paranoid, sizeof(paranoid), setting))
		paranoid[strcspn(paranoid, "\n")] = '\0';
	if (setting)
		fclose(setting);
	snprintf(
		why, sizeof(why),
		"kernel.perf_event_paranoid is %s, and counting for a whole package needs 0 or CAP_PERFMON",
		paranoid);
	return why;
}

const char *try_event(const struct rawpmu_event *event)
{
	char text[EVENT_TEXT_SIZE];
	struct rawpmu_set *set;

	if (event->warning)
		return event->warning;
	if (event->core && !is_here(event->core))
		return "this machine has another CPU";
	if (!event->core && !(event->flags & RAWPMU_EVENT_PRESENT))
		return "this kernel has no driver for the PMU";
	if (event->flags & RAWPMU_EVENT_UNCORE)
		return try_uncore(event);
	if (rawpmu_event_format(event, text, sizeof(text)) < 0 || rawpmu_open(&set, text, NULL))
		return rawpmu_last_error();
	rawpmu_close(set);
	return NULL;
}

static void add_counters(struct json_object *object, const struct rawpmu_event *event)
{
	bool arm = event->core && !strncmp(event->core->id, "0x", 2);
	uint32_t general = arm ? 0 : event->counters;
	struct json_object *list;

	/* Null stands for any, since only the CPU knows how many it has. */
	list = arm || general == UINT32_MAX || !event->counters ? NULL : json_object_new_array();
	json_object_object_add(object, "counters", list);
	for (int i = 0; list && i < FIRST_FIXED; i++)
		if (general >> i & 1)
			add_child(list, NULL, json_object_new_int(i));
	add_number(object, "fixed_counter", event->counters >> FIRST_FIXED,
		   __builtin_ffsll((long long)(event->counters >> FIRST_FIXED)) - 1);
	add_flag(object, "alone", event->flags & RAWPMU_EVENT_ALONE);
}

static const char *source_of(const struct rawpmu_event *event)
{
	switch (event->flags & RAWPMU_EVENT_SOURCES) {
	case RAWPMU_EVENT_GENERIC:
		return "generic";
	case RAWPMU_EVENT_BUILTIN:
		return "built-in";
	case RAWPMU_EVENT_IMPORTED:
		return "imported";
	case RAWPMU_EVENT_KERNEL:
		return "kernel";
	default:
		return *event->name ? "libpfm4" : "raw";
	}
}

struct json_object *event_json(const char *text, const struct rawpmu_event *event)
{
	const struct perf_event_attr *attr = event->attr;
	bool encoded = event->core || !(event->flags & RAWPMU_EVENT_NO_CODE);
	struct json_object *object = json_object_new_object();
	char perf[EVENT_TEXT_SIZE], raw[EVENT_TEXT_SIZE];

	rawpmu_event_format(event, perf, sizeof(perf));
	if (has_raw_code(event))
		format_raw(event, perf, strlen(perf), raw);
	add_text(object, "event", text);
	add_text(object, "name", *event->name ? event->name : NULL);
	add_text(object, "source", source_of(event));
	add_text(object, "pmu", event->pmu);
	add_text(object, "core", event->core ? event->core->name : NULL);
	add_number(object, "type", encoded, attr->type);
	json_object_object_add(object, "config", encoded ? json_hex(attr->config) : NULL);
	json_object_object_add(object, "config1", encoded ? json_hex(attr->config1) : NULL);
	json_object_object_add(object, "config2", encoded ? json_hex(attr->config2) : NULL);
	json_object_object_add(object, "code", has_raw_code(event) ? json_hex(event->code) : NULL);
	add_text(object, "perf", perf);
	add_text(object, "raw", has_raw_code(event) ? raw : NULL);
	add_flag(object, "exclude_user", attr->exclude_user);
	add_flag(object, "exclude_kernel", attr->exclude_kernel);
	add_flag(object, "exclude_hv", attr->exclude_hv);
	add_number(object, "precise_ip", true, attr->precise_ip);
	add_counters(object, event);
	add_flag(object, "deprecated", event->flags & RAWPMU_EVENT_DEPRECATED);
	add_text(object, "warning", event->warning);
	return object;
}
