/* SPDX-License-Identifier: MIT */
/* Events as perf's raw codes. */
#ifndef TOOLS_EVENTS_RAW_H
#define TOOLS_EVENTS_RAW_H

#include <linux/perf_event.h>
#include <rawpmu/events.h>
#include <stdbool.h>

#define EVENT_TEXT_SIZE 4096

/* Whether an event has a code that perf takes as rXXXX. */
static inline bool has_raw_code(const struct rawpmu_event *event)
{
	return event->core && !(event->flags & RAWPMU_EVENT_NO_CODE);
}

/* Whether that code leaves out part of the event. */
static inline bool needs_more(const struct rawpmu_event *event)
{
	return event->attr->config1 || event->attr->config2;
}

/* Writes the raw code, with the modifiers that end the event in @perf's syntax. Returns its end. */
char *format_raw(const struct rawpmu_event *event, const char *perf, size_t length, char *text);

/* Warns if the raw code leaves out part of the event. */
void warn_of_raw_code(const char *name, const struct rawpmu_event *event, const char *perf);

#endif
