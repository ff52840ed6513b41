// SPDX-License-Identifier: MIT
#include <string.h>

#include "events/describe.h"
#include "events/model.h"
#include "events/raw.h"
#include "fields.h"

#define FIRST_FIXED 32

static void add_counters(struct json_object *object, const struct rawpmu_event *event)
{
	bool arm = event->core && is_arm(event->core);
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
	add_hex(object, "config", encoded, attr->config);
	add_hex(object, "config1", encoded, attr->config1);
	add_hex(object, "config2", encoded, attr->config2);
	add_hex(object, "code", has_raw_code(event), event->code);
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
