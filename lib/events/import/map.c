// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "events/import/builder.h"
#include "events/import/map.h"
#include "util/macros.h"

#define MAX_ROWS 100000
#define MAX_PATTERNS 2000
#define MAX_FIELDS 16

/* CPU numbers that differ only in their low bits: an x86 family, or sixteen of Arm's parts. */
#define PAGE_BITS 12
#define PAGE_CPUS (1u << PAGE_BITS)

struct page {
	enum rp_vendor vendor;
	uint32_t base;
	uint64_t cpus[PAGE_CPUS / 64];
};

enum column {
	ID,
	VERSION,
	PATH,
	TYPE,
	CORE_TYPE,
	NATIVE_MODEL,
	COLUMNS
};

struct parser {
	unsigned int columns[COLUMNS];
	unsigned int rows, patterns;
	void *claimed; /* a tree of pages: the CPUs that earlier rows for folders took */
	int (*fn)(void *arg, const struct rp_map_row *row);
	void *arg;
};

static void add_cpus(struct page *page, uint32_t first, uint32_t last)
{
	for (uint32_t cpu = first; cpu <= last; cpu++)
		page->cpus[cpu / 64] |= BIT64(cpu % 64);
}

static bool matches(const regex_t *pattern, const char *text)
{
	regmatch_t match;

	return !regexec(pattern, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
}

static bool has_stepping(const char *pattern)
{
	for (int depth = 0; *pattern; pattern++) {
		depth += (*pattern == '[') - (*pattern == ']');
		if (*pattern == '-' && !depth)
			return true;
	}
	return false;
}

/* Tries the pattern on every model now, so that a look-up needs no regular expressions. */
static bool expand_pattern(struct page *page, struct rp_text text)
{
	char source[256] = "", id[8];
	regex_t pattern;
	bool any = false;
	uint32_t step;

	if (!rp_append(source, sizeof(source), "%.*s", RP_PRINT(text)) ||
	    !rp_pattern_compile(&pattern, source))
		return false;
	step = has_stepping(source) ? 1 : 16;
	for (uint32_t cpu = 0; cpu < PAGE_CPUS; cpu += step) {
		snprintf(id, sizeof(id), step == 1 ? "%X-%X" : "%X", cpu >> 4, cpu & 0xf);
		if (matches(&pattern, id)) {
			add_cpus(page, cpu, cpu + step - 1);
			any = true;
		}
	}
	regfree(&pattern);
	return any;
}

/* A CPU of a vendor that we do not know leaves the page empty. */
static int read_id(struct parser *parser, struct rp_text id, struct page *page)
{
	struct rp_text rest = id, vendor = rp_text_take(&rest, '-');
	struct rp_core core;
	uint64_t family;
	bool exact;

	if (rp_core_parse_id(&core, id, &exact)) {
		uint32_t number = rp_core_number(&core), first = number % PAGE_CPUS;

		*page = (struct page){ core.vendor, number - first };
		add_cpus(page, first,
			 first | (core.vendor == RP_VENDOR_ARM ? 0xff :
				  exact			       ? 0 :
								 0xf));
		return 0;
	}
	*page = (struct page){ rp_x86_vendor(vendor) };
	if (++parser->patterns > MAX_PATTERNS)
		return rp_fail(E2BIG, "a map is limited to %d patterns", MAX_PATTERNS);
	if (rp_text_number(rp_text_take(&rest, '-'), 10, &family) && family <= 0x10e) {
		page->base = RP_X86_NUMBER(family, 0, 0);
		if (!page->vendor || expand_pattern(page, rp_text_trim(rest)))
			return 0;
	}
	return rp_fail(
		EINVAL,
		"'%.*s' is not a CPU's id; write one like GenuineIntel-6-55-[01234] or 0x00000000410fd030",
		id.length > 80 ? 80 : (int)id.length, id.at);
}

static int compare_pages(const void *left, const void *right)
{
	const struct page *a = left, *b = right;

	return a->vendor != b->vendor ? (int)a->vendor - (int)b->vendor :
					(a->base > b->base) - (a->base < b->base);
}

/* In Linux's maps the first match wins, even if its folder is missing. */
static int claim(struct parser *parser, struct page *page)
{
	struct page **found = tfind(page, &parser->claimed, compare_pages), *copy;

	if (found) {
		for (size_t i = 0; i < ARRAY_SIZE(page->cpus); i++) {
			page->cpus[i] &= ~(*found)->cpus[i];
			(*found)->cpus[i] |= page->cpus[i];
		}
		return 0;
	}
	copy = malloc(sizeof(*copy));
	if (copy)
		*copy = *page;
	if (copy && tsearch(copy, &parser->claimed, compare_pages))
		return 0;
	free(copy);
	return rp_no_memory();
}

static bool has_cpu(const struct page *page, uint32_t cpu)
{
	return cpu < PAGE_CPUS && page->cpus[cpu / 64] & BIT64(cpu % 64);
}

static void add_rules(struct rp_buffer *rules, const struct page *page, uint32_t core)
{
	for (uint32_t cpu = 0; cpu < PAGE_CPUS; cpu++) {
		struct rp_rule rule = { 0, page->vendor, page->base + cpu, .core = core };

		if (!page->cpus[cpu / 64])
			cpu |= 63;
		if (!has_cpu(page, cpu))
			continue;
		while (has_cpu(page, cpu + 1))
			cpu++;
		rule.last = page->base + cpu;
		rp_buffer_add(rules, &rule, sizeof(rule));
	}
}

static int read_core(const struct rp_text *row, uint32_t *core)
{
	uint64_t type = 0, native = 0;

	if ((row[CORE_TYPE].length && !rp_text_number(row[CORE_TYPE], 10, &type)) ||
	    (row[NATIVE_MODEL].length && !rp_text_number(row[NATIVE_MODEL], 10, &native)) ||
	    type > 0xff || native > 0xffffff || (!type && rp_text_is(row[TYPE], "hybridcore")))
		return rp_fail(
			EINVAL,
			"a hybrid's row needs a core type and a native model, as in 0x20,0x000001");
	*core = type ? type << 24 | native : 0;
	return 0;
}

/* A map may come from anywhere, so its paths must stay below it. */
static int read_path(struct rp_text text, char path[PATH_MAX])
{
	path[0] = '\0';
	while (text.length && strchr("/\\", text.at[0]))
		text = rp_text_from(text, 1);
	while (text.length && text.at[text.length - 1] == '/')
		text.length--;
	if (!text.length || !rp_append(path, PATH_MAX, "%.*s", RP_PRINT(text)) ||
	    strstr(path, ".."))
		return rp_fail(EINVAL,
			       "the row needs the path of a file or folder below the map's own");
	for (; (path = strchr(path, '\\'));)
		*path = '/';
	return 0;
}

static int read_row(struct parser *parser, const struct rp_text *fields, bool *ours)
{
	char path[PATH_MAX], version[64] = "";
	struct rp_map_row row = { path, version };
	struct rp_buffer rules = { 0 };
	struct page page;
	uint32_t core = 0;
	int err = read_id(parser, fields[ID], &page) ?: read_path(fields[PATH], path);

	if (!err && !fields[TYPE].length)
		err = rp_fail(EINVAL, "the row needs an id, a version, a path and a type");
	if (!err && ++parser->rows > MAX_ROWS)
		err = rp_fail(E2BIG, "a map is limited to %d rows", MAX_ROWS);
	err = err ?: read_core(fields, &core);
	if (err)
		return err;
	row.folder = strlen(path) < 5 || !rp_text_is(rp_text(path + strlen(path) - 5), ".json");
	row.core = rp_text_is(fields[TYPE], "core") || rp_text_is(fields[TYPE], "hybridcore");
	/* These kinds of file list the bits of a field, or latencies, and name no events. */
	if (!page.vendor || rp_text_is(fields[TYPE], "offcore") ||
	    rp_text_is(fields[TYPE], "fp_arith_inst") || rp_text_is(fields[TYPE], "retire latency"))
		return 0;
	err = row.folder ? claim(parser, &page) : 0;
	rp_append(version, sizeof(version), "%.*s", RP_PRINT(fields[VERSION]));
	add_rules(&rules, &page, core);
	row.rules = (const void *)rules.data;
	row.nr_rules = rules.size / sizeof(*row.rules);
	if (rules.failed)
		err = rp_no_memory();
	*ours = err;
	if (!err && row.nr_rules)
		err = parser->fn(parser->arg, &row);
	free(rules.data);
	return err;
}

static unsigned int split_fields(struct rp_text line, struct rp_text fields[MAX_FIELDS + 1])
{
	unsigned int count = 0;
	size_t first = 0;

	/* No id holds a separator, so the line's first one is the line's. */
	while (first < line.length && !strchr(",;\t", line.at[first]))
		first++;
	for (char separator = first < line.length ? line.at[first] : ',';
	     line.length && count < MAX_FIELDS;) {
		struct rp_text field = rp_text_take(&line, separator);

		if (field.length >= 2 && field.at[0] == '"' && field.at[field.length - 1] == '"')
			field = rp_text_trim((struct rp_text){ field.at + 1, field.length - 2 });
		fields[count++] = field;
	}
	for (unsigned int i = count; i <= MAX_FIELDS; i++)
		fields[i] = rp_text("");
	return count;
}

static bool read_header(struct parser *parser, const struct rp_text *fields)
{
	static const char *const titles[COLUMNS] = { "Family", "Version", "File",
						     "Event",  "Core T",  "Native" };
	unsigned int columns[COLUMNS];

	for (enum column column = 0; column < COLUMNS; column++) {
		columns[column] = 0;
		while (columns[column] < MAX_FIELDS &&
		       !rp_text_starts(fields[columns[column]], titles[column]))
			columns[column]++;
	}
	if (columns[ID] == MAX_FIELDS || columns[PATH] == MAX_FIELDS || columns[TYPE] == MAX_FIELDS)
		return false;
	memcpy(parser->columns, columns, sizeof(columns));
	return true;
}

/* @ours: whether an error is the line's own, and not that of a file that it names. */
static int read_line(struct parser *parser, struct rp_text line, bool *ours)
{
	struct rp_text fields[MAX_FIELDS + 1], row[COLUMNS];
	unsigned int count = split_fields(line, fields), filled = 0;
	struct rp_core core;
	bool exact;

	for (unsigned int i = 0; i < count; i++)
		filled += !!fields[i].length;
	if (!filled || rp_text_starts(fields[0], "#") || read_header(parser, fields))
		return 0;
	for (enum column column = 0; column < COLUMNS; column++)
		row[column] = fields[parser->columns[column]];
	/* A title, or a spreadsheet's "sep=;". */
	if (!parser->rows && filled < 3 && !rp_core_parse_id(&core, row[ID], &exact))
		return 0;
	return read_row(parser, row, ours);
}

int rp_map_parse(const char *path, struct rp_text text,
		 int (*fn)(void *arg, const struct rp_map_row *row), void *arg)
{
	struct parser parser = { { 0, 1, 2, 3, 4, 5 }, .fn = fn, .arg = arg };
	bool ours = true;
	size_t number = 0;
	int err = 0;

	if (memchr(text.at, '\0', text.length))
		return rp_fail(EINVAL, "%s is not text; fetch it again", path);
	while (!err && text.length) {
		struct rp_text line = { text.at, 0 };

		while (line.length < text.length && text.at[line.length] != '\n' &&
		       text.at[line.length] != '\r')
			line.length++;
		text = rp_text_from(text, line.length);
		text = rp_text_from(text, rp_text_starts(text, "\r\n") ? 2 : !!text.length);
		number++;
		ours = true;
		if (line.length)
			err = read_line(&parser, line, &ours);
	}
	tdestroy(parser.claimed, free);
	if (err && ours)
		return rp_fail(-err, "%s:%zu: %s", path, number, rawpmu_last_error());
	if (!err && !parser.rows)
		return rp_fail(EINVAL,
			       "%s has no rows of id, version, path and type; fetch it again",
			       path);
	return err;
}
