/* SPDX-License-Identifier: MIT */
/* What the commands for event names share. */
#ifndef TOOLS_EVENTS_COMMON_H
#define TOOLS_EVENTS_COMMON_H

#include <linux/perf_event.h>
#include <rawpmu/events.h>
#include <stdbool.h>

#include "command.h"

#define EVENT_TEXT_SIZE 4096

#define MODEL_OPTIONS                                \
	{ "model", required_argument, NULL, 'm' },   \
	{                                            \
		"file", required_argument, NULL, 'f' \
	}
#define MODEL_HELP                                                                     \
	"  -m, --model CPU    another CPU than this one, by perf's id or by name:\n"   \
	"                     GenuineIntel-6-55-4, amdzen4, alderlake-e, 0x410fd030\n" \
	"  -f, --file FILE    take the events from this JSON file, and not from the store\n"

struct model_choice {
	const char *name;
	const char *file;
};

/* Whether @option was one of MODEL_OPTIONS. */
bool choose_model(struct model_choice *choice, int option, const char *argument);
int open_model(const struct model_choice *choice, struct rawpmu_model **model);

/* Whether a core type is one of this machine's. */
bool is_here(const struct rawpmu_core_type *core);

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

/* Opens an event and closes it again. Returns NULL, or why it cannot be counted here. */
const char *try_event(const struct rawpmu_event *event);

/* @text: what the user wrote for it. */
struct json_object *event_json(const char *text, const struct rawpmu_event *event);

#endif
