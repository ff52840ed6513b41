// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "base/util.h"
#include "events/encoding.h"
#include "events/import/entry.h"

#define NAME_MAX_LENGTH 255
#define MAX_LIST 64

enum key {
	NAME,
	CODE,
	UMASK,
	UMASK_EXT,
	CMASK,
	INVERT,
	EDGE,
	ANY_THREAD,
	EQUAL,
	MSR_INDEX,
	MSR_VALUE,
	COUNTER,
	COUNTER_TYPE,
	PERIOD,
	ALONE,
	DEPRECATED,
	BRIEF,
	PUBLIC,
	NICKNAME,
	STANDARD,
	UNIT,
	COMPAT,
	EXT_SEL,
	PORT_MASK,
	FC_MASK,
	FILTER,
	FILTER_VALUE,
	CONFIG_CODE,
	EVENT_ID,
	NODE_TYPE,
	RDWR_MASK,
	ALL_CORES,
	ALL_SLICES,
	SLICE_ID,
	THREAD_MASK,
	METRIC,
	EXPRESSION,
	FORMULA,
	GROUPS,
	SCALE,
	EVENTS,
	CONSTANTS,
	KEYS
};

/* Each key's spellings. */
static const char *const spellings[KEYS][3] = {
	[NAME] = { "EventName", "name" },
	[CODE] = { "EventCode", "code" },
	[UMASK] = { "UMask" },
	[UMASK_EXT] = { "UMaskExt", "UMask2" },
	[CMASK] = { "CounterMask" },
	[INVERT] = { "Invert" },
	[EDGE] = { "EdgeDetect" },
	[ANY_THREAD] = { "AnyThread" },
	[EQUAL] = { "Equal" },
	[MSR_INDEX] = { "MSRIndex" },
	[MSR_VALUE] = { "MSRValue" },
	[COUNTER] = { "Counter" },
	[COUNTER_TYPE] = { "CounterType" },
	[PERIOD] = { "SampleAfterValue" },
	[ALONE] = { "TakenAlone" },
	[DEPRECATED] = { "Deprecated" },
	[BRIEF] = { "BriefDescription", "description", "BriefDescript6ion" },
	[PUBLIC] = { "PublicDescription", "PublicDescrition" },
	[NICKNAME] = { "trm_name" },
	[STANDARD] = { "ArchStdEvent" },
	[UNIT] = { "Unit" },
	[COMPAT] = { "Compat" },
	[EXT_SEL] = { "ExtSel" },
	[PORT_MASK] = { "PortMask" },
	[FC_MASK] = { "FCMask" },
	[FILTER] = { "Filter" },
	[FILTER_VALUE] = { "FILTER_VALUE" },
	[CONFIG_CODE] = { "ConfigCode" },
	[EVENT_ID] = { "EventidCode" },
	[NODE_TYPE] = { "NodeType" },
	[RDWR_MASK] = { "RdWrMask" },
	[ALL_CORES] = { "EnAllCores" },
	[ALL_SLICES] = { "EnAllSlices" },
	[SLICE_ID] = { "SliceId" },
	[THREAD_MASK] = { "ThreadMask" },
	[METRIC] = { "MetricName" },
	[EXPRESSION] = { "MetricExpr" },
	[FORMULA] = { "Formula" },
	[GROUPS] = { "MetricGroup" },
	[SCALE] = { "ScaleUnit", "UnitOfMeasure", "units" },
	[EVENTS] = { "Events" },
	[CONSTANTS] = { "Constants" },
};

struct entry {
	struct rp_importer *importer;
	struct json_object *values[KEYS];
	struct rp_text name;
	struct rp_record record;
	bool inherited; /* the record has its code already */
	int error; /* the first, after which numbers read as zero */
};

struct json_object *rp_json_member(struct json_object *object, const char *key)
{
	if (!json_object_is_type(object, json_type_object))
		return NULL;
	json_object_object_foreach(object, name, value)
		if (rp_text_is(rp_text_trim(rp_text(name)), key))
			return value;
	return NULL;
}

struct rp_text rp_json_text(struct json_object *value)
{
	struct rp_text text = rp_text_trim(rp_text(json_object_get_string(value) ?: ""));

	if (rp_text_is(text, "null") || rp_text_is(text, "na") || rp_text_is(text, "n/a"))
		text.length = 0;
	return text;
}

static void gather(struct entry *entry, struct json_object *object)
{
	json_object_object_foreach(object, name, value) {
		struct rp_text text = rp_text_trim(rp_text(name));

		for (enum key key = 0; key < KEYS; key++)
			for (int i = 0; i < 3 && spellings[key][i]; i++)
				if (rp_text_is(text, spellings[key][i]))
					entry->values[key] = value;
	}
}

static struct rp_text text_of(const struct entry *entry, enum key key)
{
	return rp_json_text(entry->values[key]);
}

static bool has(const struct entry *entry, enum key key)
{
	return text_of(entry, key).length;
}

static void refuse(struct entry *entry, enum key key, const char *why)
{
	struct rp_text text = text_of(entry, key);

	if (text.length > 60)
		text.length = 60;
	if (!entry->error)
		entry->error = rp_fail(EINVAL, "%s '%.*s' %s", spellings[key][0], RP_PRINT(text),
				       why);
}

/* A spreadsheet makes 4.0 of 4. */
static bool read_number(struct rp_text text, uint64_t *number)
{
	const char *point = memchr(text.at, '.', text.length);

	if (point && point + 1 + strspn(point + 1, "0") >= text.at + text.length)
		text.length = point - text.at;
	*number = rp_text_is(text, "true");
	return *number || rp_text_is(text, "false") || rp_text_number(text, 10, number);
}

/* Reads a number or a list of them, which may be a JSON array. Returns their count. */
static unsigned int numbers(struct entry *entry, enum key key, unsigned int bits, uint64_t *list,
			    unsigned int room)
{
	static const char separators[] = ",;[]\"" RP_SPACES;
	struct rp_text text = text_of(entry, key);
	const char *at = text.at, *end = at + text.length;
	unsigned int count = 0;
	char why[48] = "";

	list[0] = 0;
	while ((at += strspn(at, separators)) < end && !entry->error) {
		struct rp_text word = { at, strcspn(at, separators) };

		/* json-c reads every larger integer as the largest. */
		if (count == room)
			refuse(entry, key, "has too many values");
		else if (!read_number(word, &list[count]) ||
			 (list[count] == UINT64_MAX &&
			  json_object_is_type(entry->values[key], json_type_int)))
			refuse(entry, key,
			       "is not a number of up to 64 bits; write it in decimal, or in hex after 0x");
		else if (bits < 64 && list[count] >> bits &&
			 rp_append(why, sizeof(why), "is too wide for its %u bits", bits))
			refuse(entry, key, why);
		else
			count++;
		at += word.length;
	}
	return count;
}

static uint64_t number(struct entry *entry, enum key key, unsigned int bits)
{
	uint64_t value;

	return numbers(entry, key, bits, &value, 1) ? value : 0;
}

static enum rp_extra extra_of(uint64_t msr)
{
	switch (msr) {
	case 0x1a6:
		return RP_EXTRA_OFFCORE_0;
	case 0x1a7:
		return RP_EXTRA_OFFCORE_1;
	case 0x3f6:
		return RP_EXTRA_LOAD_LATENCY;
	case 0x3f7:
		return RP_EXTRA_FRONTEND;
	case 0x3e0 ... 0x3e3:
		return RP_EXTRA_OMR_0 + (msr - 0x3e0);
	default:
		return RP_EXTRA_NONE;
	}
}

/*
 * Element n of a list of codes or masks goes with register n of its kind, whichever registers the
 * event lists. One with a list and no register leaves the value to the user.
 */
static void read_ways(struct entry *entry, const uint16_t *codes, unsigned int nr_codes)
{
	struct rp_record *record = &entry->record;
	uint64_t msrs[RP_MAX_WAYS];
	unsigned int count = numbers(entry, MSR_INDEX, 32, msrs, RP_MAX_WAYS), ways = 0;

	if (!msrs[0] && nr_codes != 2)
		return;
	if (!msrs[0]) {
		msrs[0] = 0x1a6;
		msrs[1] = 0x1a7;
		count = 2;
		record->flags |= RP_RECORD_NEEDS_VALUE;
	}
	record->config1 = number(entry, MSR_VALUE, 64);
	for (unsigned int i = 0; i < count; i++) {
		enum rp_extra extra = extra_of(msrs[i]);
		unsigned int at = extra >= RP_EXTRA_OMR_0 ? extra - RP_EXTRA_OMR_0 :
							    extra == RP_EXTRA_OFFCORE_1;

		/* A register that is newer than this code is left to the kernel. */
		if (!extra || (at >= nr_codes && count > 1))
			continue;
		record->ways.codes[ways] = codes[at < nr_codes ? at : 0];
		record->ways.extras[ways++] = extra;
	}
}

/* The files give fixed counters' events placeholder codes, and do not number the counters alike. */
static void mend_fixed(struct entry *entry, bool said_fixed)
{
	static const struct {
		const char *name;
		uint32_t config;
	} fixed[] = {
		{ "INST_RETIRED.ANY", 0xc0 },	   { "CPU_CLK_UNHALTED.THREAD", 0x3c },
		{ "CPU_CLK_UNHALTED.CORE", 0x3c }, { "CPU_CLK_UNHALTED.THREAD_ANY", 0x20003c },
		{ "CPU_CLK_UNHALTED.REF", 0x300 }, { "CPU_CLK_UNHALTED.REF_TSC", 0x300 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fixed) && (said_fixed || !(entry->record.config & 0xff));
	     i++)
		if (rp_text_is(entry->name, fixed[i].name))
			entry->record.config = fixed[i].config;
}

static void read_counters(struct entry *entry)
{
	bool fixed = rp_text_starts(text_of(entry, COUNTER), "fixed") ||
		     rp_text_is(text_of(entry, COUNTER_TYPE), "fixed");
	uint64_t counters[MAX_LIST];
	unsigned int count = fixed ? 0 : numbers(entry, COUNTER, 6, counters, MAX_LIST);

	/* Which fixed counter can take an event follows from its code. */
	for (unsigned int i = 0; i < count; i++)
		entry->record.counters |= counters[i] < RP_FIXED_0 ? BIT64(counters[i]) : 0;
	mend_fixed(entry, fixed);
}

static void read_x86(struct entry *entry)
{
	bool amd = entry->importer->vendor == RP_VENDOR_AMD;
	uint64_t codes[RP_MAX_WAYS], masks[RP_MAX_WAYS];
	unsigned int nr_codes = numbers(entry, CODE, amd ? 12 : 8, codes, RP_MAX_WAYS);
	/* Linux's files have the second mask merged into the first. */
	unsigned int nr_masks = numbers(
		entry, UMASK, entry->importer->linux_schema && !amd ? 16 : 8, masks, RP_MAX_WAYS);
	unsigned int count = nr_codes > nr_masks ? nr_codes : nr_masks;
	uint16_t both[RP_MAX_WAYS] = { 0 };

	for (unsigned int i = 0; i < count; i++)
		both[i] = (codes[i < nr_codes ? i : 0] & 0xff) | masks[i < nr_masks ? i : 0] << 8;
	entry->record.config = both[0] | codes[0] >> 8 << 32 | number(entry, EDGE, 1) << 18 |
			       number(entry, ANY_THREAD, 1) << 21 | number(entry, INVERT, 1) << 23 |
			       number(entry, CMASK, 8) << 24 | number(entry, EQUAL, 1) << 36 |
			       (number(entry, UMASK_EXT, 8) | masks[0] >> 8) << 40;
	if (amd)
		return;
	read_ways(entry, both, count);
	read_counters(entry);
}

static void name_unit(struct rp_text unit, enum rp_vendor vendor, char *pmu, size_t size)
{
	static const char *const units[][2] = {
		{ "CBO", "uncore_cbox" },   { "NCU", "uncore_cbox" },	{ "SBO", "uncore_sbox" },
		{ "QPI LL", "uncore_qpi" }, { "UPI LL", "uncore_upi" }, { "iMPH-U", "uncore_arb" },
		{ "L3PMC", "amd_l3" },	    { "DFPMC", "amd_df" },	{ "UMCPMC", "amd_umc" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (rp_text_is(unit, units[i][0])) {
			rp_append(pmu, size, "%s", units[i][1]);
			return;
		}
	}
	rp_append(pmu, size, "%s%.*s", vendor == RP_VENDOR_ARM ? "" : "uncore_", RP_PRINT(unit));
	for (; *pmu; pmu++)
		*pmu = (char)(*pmu == ' ' || *pmu == '/' ? '_' : rp_folded[(uint8_t)*pmu]);
}

/*
 * Linux has free-running counters on PMUs of their own, with masks that Intel's files lack. Those
 * of the I/O units follow from the counter: a clock, then eight of bytes in and eight of bytes out.
 */
static bool read_free_running(struct entry *entry, char *pmu, size_t size, uint64_t *mask)
{
	uint64_t counter = number(entry, COUNTER, 8);

	*mask = counter ? 0x20 + (counter - 1) / 8 * 0x10 + (counter - 1) % 8 : 0x10;
	return !strcmp(pmu, "uncore_iio") && counter <= 16 && rp_append(pmu, size, "_free_running");
}

static void read_filter(struct entry *entry, char terms[RP_TERMS_MAX])
{
	struct rp_text filter = text_of(entry, FILTER);
	bool fits = true;

	if (memchr(filter.at, '=', filter.length))
		fits = rp_append(terms, RP_TERMS_MAX, ",%.*s", RP_PRINT(filter));
	else if (rp_text_is(filter, "Filter1") && number(entry, FILTER_VALUE, 32))
		fits = rp_append(terms, RP_TERMS_MAX, ",config1=0x%" PRIx64,
				 number(entry, FILTER_VALUE, 32) << 32);
	if (!fits)
		refuse(entry, FILTER, "is too long");
}

/* Bit positions differ from unit to unit, so its fields are kept by name. */
static bool read_uncore(struct entry *entry)
{
	static const char *const fields[KEYS] = {
		[PORT_MASK] = "ch_mask",
		[FC_MASK] = "fc_mask",
		[CMASK] = "cmask",
		[EDGE] = "edge",
		[INVERT] = "inv",
		[NODE_TYPE] = "type",
		[RDWR_MASK] = "rdwrmask",
		[ALL_CORES] = "enallcores",
		[SLICE_ID] = "sliceid",
		[ALL_SLICES] = "enallslices",
		[THREAD_MASK] = "threadmask",
	};
	struct rp_builder *builder = &entry->importer->builder;
	enum key key = has(entry, CONFIG_CODE) ? CONFIG_CODE :
		       has(entry, EVENT_ID)    ? EVENT_ID :
						 CODE;
	uint64_t code = number(entry, key, 64) | number(entry, EXT_SEL, 1) << 8;
	uint64_t mask = number(entry, UMASK, 64);
	char pmu[96] = "", terms[RP_TERMS_MAX] = "";

	name_unit(text_of(entry, UNIT), entry->importer->vendor, pmu, sizeof(pmu));
	/* Where an event has a port or class mask, its extended mask only repeats them. */
	if (!number(entry, PORT_MASK, 32) && !number(entry, FC_MASK, 32))
		mask |= number(entry, UMASK_EXT, 56) << 8;
	if (rp_text_is(text_of(entry, COUNTER_TYPE), "FREERUN")) {
		if (!read_free_running(entry, pmu, sizeof(pmu), &mask))
			return false;
		code = 0xff;
	} else if (rp_text_is(text_of(entry, COUNTER), "fixed") && !entry->importer->linux_schema) {
		code = 0xff;
		mask = 0;
	}
	rp_append(terms, sizeof(terms), "%s=0x%" PRIx64,
		  key == CODE	  ? "event" :
		  key == EVENT_ID ? "eventid" :
				    "config",
		  code);
	if (mask)
		rp_append(terms, sizeof(terms), ",umask=0x%" PRIx64, mask);
	for (key = 0; key < KEYS; key++)
		if (fields[key] && number(entry, key, 64))
			rp_append(terms, sizeof(terms), ",%s=0x%" PRIx64, fields[key],
				  number(entry, key, 64));
	read_filter(entry, terms);
	entry->record.unit = rp_builder_name(builder, rp_text(pmu));
	entry->record.terms = rp_builder_name(builder, rp_text(terms));
	entry->record.compat = rp_builder_name(builder, text_of(entry, COMPAT));
	return true;
}

/* Whether the entry's unit is a core, and which side's. */
static bool read_role(struct entry *entry)
{
	struct rp_text unit = text_of(entry, UNIT);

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

static void add_texts(struct entry *entry)
{
	struct rp_builder *builder = &entry->importer->builder;
	struct rp_text brief = text_of(entry, BRIEF), details = text_of(entry, PUBLIC);

	if (!brief.length)
		brief = details;
	if (brief.length == details.length && !memcmp(brief.at, details.at, brief.length))
		details.length = 0;
	entry->record.text = rp_builder_text(builder, brief);
	rp_builder_text(builder, details);
}

static void add_event(struct entry *entry)
{
	struct rp_builder *builder = &entry->importer->builder;
	struct rp_record *record = &entry->record;
	bool core = read_role(entry), arm = entry->importer->vendor == RP_VENDOR_ARM;

	if (!is_name(entry->name))
		refuse(entry, NAME,
		       "is not a name: use up to 255 ASCII characters, without spaces, commas, slashes, braces or quotes");
	/* Arm's files also describe signals that no counter can take. */
	if (core && arm && !has(entry, CODE) && !entry->inherited)
		return;
	if (core && !arm && !has(entry, CODE) && !has(entry, UMASK) && !has(entry, COUNTER))
		refuse(entry, NAME, "has no EventCode");
	record->flags = core ? RP_RECORD_CORE : RP_RECORD_UNCORE;
	if (core && arm && number(entry, UMASK, 64))
		refuse(entry, UMASK, "is for x86, and this file is being read for an Arm core");
	else if (core && arm && has(entry, CODE))
		record->config = number(entry, CODE, 16);
	else if (core && !arm)
		read_x86(entry);
	else if (!core && !read_uncore(entry))
		return;
	record->period = number(entry, PERIOD, 32);
	record->flags |= (number(entry, DEPRECATED, 1) ? RP_RECORD_DEPRECATED : 0) |
			 (number(entry, ALONE, 1) ? RP_RECORD_ALONE : 0);
	record->name = rp_builder_name(builder, entry->name);
	add_texts(entry);
	rp_builder_add(builder, record);
	if (is_name(text_of(entry, NICKNAME))) {
		record->name = rp_builder_name(builder, text_of(entry, NICKNAME));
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

static void add_metric(struct entry *entry, struct rp_text name)
{
	struct rp_builder *builder = &entry->importer->builder;
	struct rp_record *record = &entry->record;
	bool intel = entry->values[METRIC] && !has(entry, EXPRESSION);

	*record = (struct rp_record){ .flags = RP_RECORD_METRIC |
					       (intel ? RP_RECORD_INTEL_DIALECT : 0) };
	if (!read_role(entry) && has(entry, COMPAT)) {
		record->unit = rp_builder_name(builder, text_of(entry, UNIT));
		record->compat = rp_builder_name(builder, text_of(entry, COMPAT));
	}
	record->name = rp_builder_name(builder, name);
	record->text = rp_builder_text(builder, text_of(entry, BRIEF));
	rp_builder_text(builder, text_of(entry, GROUPS));
	rp_builder_text(builder, text_of(entry, SCALE));
	rp_builder_text(builder, text_of(entry, has(entry, EXPRESSION) ? EXPRESSION : FORMULA));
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
	static const enum key names[] = { NAME, METRIC };
	char key[NAME_MAX_LENGTH + 1];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		lower_case(rp_json_text(rp_json_member(entry, spellings[names[i]][0])), key);
		if (*key)
			json_object_object_add(standard, key, json_object_get(entry));
	}
}

/* A file that came without Linux's architectural lists can still name Arm's common events. */
static void inherit(struct entry *entry, struct json_object *object)
{
	struct rp_text name = text_of(entry, STANDARD);
	struct json_object *parent = NULL;
	const struct rp_builtin *common;
	char key[NAME_MAX_LENGTH + 1];

	lower_case(name, key);
	if (json_object_object_get_ex(entry->importer->standard, key, &parent)) {
		gather(entry, parent);
		gather(entry, object);
		return;
	}
	common = rp_arm_common(name);
	if (!common) {
		refuse(entry, STANDARD,
		       "is in no architectural list; import the folder that holds common-and-microarch.json");
		return;
	}
	if (!has(entry, NAME))
		entry->values[NAME] = entry->values[STANDARD];
	entry->record.config = common->code;
	entry->inherited = true;
}

int rp_import_entry(struct rp_importer *importer, struct json_object *object, const char *key)
{
	struct entry entry = { importer };
	struct rp_text metric;

	if (!json_object_is_type(object, json_type_object))
		return object ? rp_fail(EINVAL, "it is not an object") : 0;
	gather(&entry, object);
	if (has(&entry, STANDARD))
		inherit(&entry, object);
	entry.name = key && !has(&entry, FORMULA) ? rp_text(key) : text_of(&entry, NAME);
	metric = key ? rp_text(key) : text_of(&entry, METRIC);
	if (!entry.error && entry.name.length)
		add_event(&entry);
	if (metric.length && (has(&entry, EXPRESSION) || has(&entry, FORMULA)))
		add_metric(&entry, metric);
	return entry.error;
}
