// SPDX-License-Identifier: MIT
/* The encoding of an Intel or AMD core's event. */
#include "events/import/values.h"
#include "util/macros.h"

#define MAX_LIST 64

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
static void read_ways(struct rp_entry *entry, const uint16_t *codes, unsigned int nr_codes)
{
	struct rp_record *record = &entry->record;
	uint64_t msrs[RP_MAX_WAYS];
	unsigned int count = rp_entry_numbers(entry, MSR_INDEX, 32, msrs, RP_MAX_WAYS), ways = 0;

	if (!msrs[0] && nr_codes != 2)
		return;
	if (!msrs[0]) {
		msrs[0] = 0x1a6;
		msrs[1] = 0x1a7;
		count = 2;
		record->flags |= RP_RECORD_NEEDS_VALUE;
	}
	record->config1 = rp_entry_number(entry, MSR_VALUE, 64);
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
static void mend_fixed(struct rp_entry *entry, bool said_fixed)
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

static void read_counters(struct rp_entry *entry)
{
	bool fixed = rp_text_starts(rp_entry_text(entry, COUNTER), "fixed") ||
		     rp_text_is(rp_entry_text(entry, COUNTER_TYPE), "fixed");
	uint64_t counters[MAX_LIST];
	unsigned int count = fixed ? 0 : rp_entry_numbers(entry, COUNTER, 6, counters, MAX_LIST);

	/* Which fixed counter can take an event follows from its code. */
	for (unsigned int i = 0; i < count; i++)
		entry->record.counters |= counters[i] < RP_FIXED_0 ? BIT64(counters[i]) : 0;
	mend_fixed(entry, fixed);
}

void rp_entry_read_x86(struct rp_entry *entry)
{
	bool amd = entry->importer->vendor == RP_VENDOR_AMD;
	uint64_t codes[RP_MAX_WAYS], masks[RP_MAX_WAYS];
	unsigned int nr_codes = rp_entry_numbers(entry, CODE, amd ? 12 : 8, codes, RP_MAX_WAYS);
	/* Linux's files have the second mask merged into the first. */
	unsigned int nr_masks = rp_entry_numbers(
		entry, UMASK, entry->importer->linux_schema && !amd ? 16 : 8, masks, RP_MAX_WAYS);
	unsigned int count = nr_codes > nr_masks ? nr_codes : nr_masks;
	uint16_t both[RP_MAX_WAYS] = { 0 };

	for (unsigned int i = 0; i < count; i++)
		both[i] = (codes[i < nr_codes ? i : 0] & 0xff) | masks[i < nr_masks ? i : 0] << 8;
	entry->record.config = both[0] | codes[0] >> 8 << 32 |
			       rp_entry_number(entry, EDGE, 1) << 18 |
			       rp_entry_number(entry, ANY_THREAD, 1) << 21 |
			       rp_entry_number(entry, INVERT, 1) << 23 |
			       rp_entry_number(entry, CMASK, 8) << 24 |
			       rp_entry_number(entry, EQUAL, 1) << 36 |
			       (rp_entry_number(entry, UMASK_EXT, 8) | masks[0] >> 8) << 40;
	if (amd)
		return;
	read_ways(entry, both, count);
	read_counters(entry);
}
