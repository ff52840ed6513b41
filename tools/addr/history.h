/* SPDX-License-Identifier: MIT */
/*
 * What was mapped where, and when. Rings are read in turns, so a sample may come before the record
 * of its mapping; and an address may be used again. Hence changes are only noted as they come, and
 * replayed in order of time at the end.
 */
#ifndef TOOLS_ADDR_HISTORY_H
#define TOOLS_ADDR_HISTORY_H

#include "symbols.h"
#include "tally.h"

#define MAX_CHANGES 131072

struct history {
	struct change *changes;
	size_t nr_changes;
	uint64_t full_since; /* the time of the earliest change that did not fit, or 0 */
	void *names; /* a tsearch() tree */
	struct image kernel;
	bool has_kernel;
};

/* Takes any record that is not a sample. */
void history_note(struct history *history, const struct rawpmu_record *record);

/* Gives each row the place that its first sample had. The names live as long as the history. */
void history_locate(struct history *history, struct tally *tally);

void history_free(struct history *history);

#endif
