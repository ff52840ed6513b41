// SPDX-License-Identifier: MIT
#include "events/encoding.h"
#include "events/import/values.h"
#include "util/macros.h"

#define NAME_MAX_LENGTH 255

/* Whether the entry's unit is a core, and which side's. */
static bool read_role(struct rp_entry *entry)
{
	struct rp_text unit = rp_entry_text(entry, UNIT);

	for (enum rp_role role = 0; role < RP_ROLES; role++) {
		if (rp_text_is(unit, rp_role_pmus[role])) {
			entry->record.role = role;
			return true;
		}
	}
	return !unit.length || rp_text_is(unit, "core");
}

/* A name must survive being written in a list of events. */
static bool is_name(struct rp_text name)
{
	for (size_t i = 0; i < name.length; i++)
		if ((uint8_t)name.at[i] <= ' ' || (uint8_t)name.at[i] > '~' ||
		    strchr(",/{}'\"", name.at[i]))
			return false;
	return name.length && name.length <= NAME_MAX_LENGTH;
}

static void add_texts(struct rp_entry *entry)
{
	struct rp_builder *builder = &entry->importer->builder;
	struct rp_text brief = rp_entry_text(entry, BRIEF), details = rp_entry_text(entry, PUBLIC);

	if (!brief.length)
		brief = details;
	if (brief.length == details.length && !memcmp(brief.at, details.at, brief.length))
		details.length = 0;
	entry->record.text = rp_builder_text(builder, brief);
	rp_builder_text(builder, details);
}

static void add_event(struct rp_entry *entry)
{
	struct rp_builder *builder = &entry->importer->builder;
	struct rp_record *record = &entry->record;
	bool core = read_role(entry), arm = entry->importer->vendor == RP_VENDOR_ARM;

	if (!is_name(entry->name))
		rp_entry_refuse(
			entry, NAME,
			"is not a name: use up to 255 ASCII characters, without spaces, commas, slashes, braces or quotes");
	/* Arm's files also describe signals that no counter can take. */
	if (core && arm && !rp_entry_has(entry, CODE) && !entry->inherited)
		return;
	if (core && !arm && !rp_entry_has(entry, CODE) && !rp_entry_has(entry, UMASK) &&
	    !rp_entry_has(entry, COUNTER))
		rp_entry_refuse(entry, NAME, "has no EventCode");
	record->flags = core ? RP_RECORD_CORE : RP_RECORD_UNCORE;
	if (core && arm && rp_entry_number(entry, UMASK, 64))
		rp_entry_refuse(entry, UMASK,
				"is for x86, and this file is being read for an Arm core");
	else if (core && arm && rp_entry_has(entry, CODE))
		record->config = rp_entry_number(entry, CODE, 16);
	else if (core && !arm)
		rp_entry_read_x86(entry);
	else if (!core && !rp_entry_read_uncore(entry))
		return;
	record->period = rp_entry_number(entry, PERIOD, 32);
	record->flags |= (rp_entry_number(entry, DEPRECATED, 1) ? RP_RECORD_DEPRECATED : 0) |
			 (rp_entry_number(entry, ALONE, 1) ? RP_RECORD_ALONE : 0);
	record->name = rp_builder_name(builder, entry->name);
	add_texts(entry);
	rp_builder_add(builder, record);
	if (is_name(rp_entry_text(entry, NICKNAME))) {
		record->name = rp_builder_name(builder, rp_entry_text(entry, NICKNAME));
		record->flags |= RP_RECORD_NICKNAME;
		rp_builder_add(builder, record);
	}
}

static void add_aliases(struct rp_builder *builder, struct json_object *list)
{
	for (size_t i = 0;
	     json_object_is_type(list, json_type_array) && i < json_object_array_length(list);
	     i++) {
		struct json_object *pair = json_object_array_get_idx(list, i);
		struct rp_text alias =
			rp_text(json_object_get_string(rp_json_member(pair, "Alias")) ?: "");

		if (alias.length) {
			rp_builder_text(builder, alias);
			rp_builder_text(builder, rp_json_text(rp_json_member(pair, "Name")));
		}
	}
	rp_builder_text(builder, rp_text(""));
}

static void add_metric(struct rp_entry *entry, struct rp_text name)
{
	struct rp_builder *builder = &entry->importer->builder;
	struct rp_record *record = &entry->record;
	bool intel = entry->values[METRIC] && !rp_entry_has(entry, EXPRESSION);

	*record = (struct rp_record){ .flags = RP_RECORD_METRIC |
					       (intel ? RP_RECORD_INTEL_DIALECT : 0) };
	if (!read_role(entry) && rp_entry_has(entry, COMPAT)) {
		record->unit = rp_builder_name(builder, rp_entry_text(entry, UNIT));
		record->compat = rp_builder_name(builder, rp_entry_text(entry, COMPAT));
	}
	record->name = rp_builder_name(builder, name);
	record->text = rp_builder_text(builder, rp_entry_text(entry, BRIEF));
	rp_builder_text(builder, rp_entry_text(entry, GROUPS));
	rp_builder_text(builder, rp_entry_text(entry, SCALE));
	rp_builder_text(builder, rp_entry_text(entry, rp_entry_has(entry, EXPRESSION) ? EXPRESSION :
											FORMULA));
	add_aliases(builder, entry->values[EVENTS]);
	add_aliases(builder, entry->values[CONSTANTS]);
	rp_builder_add(builder, record);
}

static void lower_case(struct rp_text name, char key[NAME_MAX_LENGTH + 1])
{
	size_t i;

	for (i = 0; i < name.length && i < NAME_MAX_LENGTH; i++)
		key[i] = (char)rp_folded[(uint8_t)name.at[i]];
	key[i] = '\0';
}

void rp_add_standard(struct json_object *standard, struct json_object *entry)
{
	static const char *const names[] = { "EventName", "MetricName" };
	char key[NAME_MAX_LENGTH + 1];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		lower_case(rp_json_text(rp_json_member(entry, names[i])), key);
		if (*key)
			json_object_object_add(standard, key, json_object_get(entry));
	}
}

/* A file that came without Linux's architectural lists can still name Arm's common events. */
static void inherit(struct rp_entry *entry, struct json_object *object)
{
	struct rp_text name = rp_entry_text(entry, STANDARD);
	struct json_object *parent = NULL;
	const struct rp_builtin *common;
	char key[NAME_MAX_LENGTH + 1];

	lower_case(name, key);
	if (json_object_object_get_ex(entry->importer->standard, key, &parent)) {
		rp_entry_gather(entry, parent);
		rp_entry_gather(entry, object);
		return;
	}
	common = rp_arm_common(name);
	if (!common) {
		rp_entry_refuse(
			entry, STANDARD,
			"is in no architectural list; import the folder that holds common-and-microarch.json");
		return;
	}
	if (!rp_entry_has(entry, NAME))
		entry->values[NAME] = entry->values[STANDARD];
	entry->record.config = common->code;
	entry->inherited = true;
}

int rp_import_entry(struct rp_importer *importer, struct json_object *object, const char *key)
{
	struct rp_entry entry = { importer };
	struct rp_text metric;

	if (!json_object_is_type(object, json_type_object))
		return object ? rp_fail(EINVAL, "it is not an object") : 0;
	rp_entry_gather(&entry, object);
	if (rp_entry_has(&entry, STANDARD))
		inherit(&entry, object);
	entry.name = key && !rp_entry_has(&entry, FORMULA) ? rp_text(key) :
							     rp_entry_text(&entry, NAME);
	metric = key ? rp_text(key) : rp_entry_text(&entry, METRIC);
	if (!entry.error && entry.name.length)
		add_event(&entry);
	if (metric.length && (rp_entry_has(&entry, EXPRESSION) || rp_entry_has(&entry, FORMULA)))
		add_metric(&entry, metric);
	return entry.error;
}
