/* SPDX-License-Identifier: MIT */
/* From the bytes that the kernel and the hardware write, to struct rawpmu_record. */
#ifndef RP_SAMPLE_DECODE_H
#define RP_SAMPLE_DECODE_H

#include <rawpmu/sample.h>
#include <stdbool.h>

#include "base/ring.h"

/* The header and every field of one word. */
#define RP_PLAIN_WORDS 17

/* Linux 6.0's PERF_FORMAT_LOST. */
#define RP_FORMAT_LOST (1U << 4)

struct rp_decoder {
	/* A plain sample has only one-word fields: word n of it goes to *to[n]. */
	size_t plain_words; /* 0 if this event's samples are not plain */
	rp_word *to[RP_PLAIN_WORDS];
	/* Two records, so that the fields which samples lack stay 0 without being cleared. */
	struct rawpmu_record sample, other;
	uint64_t unwanted;
	uint8_t steps[24], nr_steps; /* the fields that samples have */
	struct perf_event_attr attr;
};

int rp_decoder_init(struct rp_decoder *decoder, const struct perf_event_attr *attr);

/* Each takes a whole record, and gives 0 or -EBADMSG. */
int rp_decode_sample(struct rp_decoder *decoder, const rp_word *record);
int rp_decode_other(struct rp_decoder *decoder, const rp_word *record);

/* Completes an IBS op sample from its raw registers. Gives 1, 0 with no address, or -EBADMSG. */
int rp_decode_ibs(struct rawpmu_record *sample);

/*
 * Decodes one record of Arm's Statistical Profiling Extension, and advances *@at. Gives 1; 0 if
 * only padding was left; -ENODATA if the record is cut off; or -EBADMSG. The sample's time is in
 * timer ticks, and its address is 0 unless it is of a load or a store.
 */
int rp_decode_spe(const uint8_t **at, const uint8_t *end, struct rawpmu_record *sample);

/* If a mapping is one that rawpmu_name_buffer() made, turns its record into the buffer's. */
#define RP_BUFFER_NAME_MAX 200
void rp_decode_buffer(struct rawpmu_record *mapping, char name[RP_BUFFER_NAME_MAX + 1]);

#endif
