// SPDX-License-Identifier: MIT
/* The checks before and after a span, and the copy of the inline read that other languages call. */
#include "count/arch.h"
#include "count/handle.h"
#include "util/macros.h"

RAWPMU_API uint64_t rp_exported_read(const struct rawpmu_counter *counter) __asm__("rawpmu_read");

uint64_t rp_exported_read(const struct rawpmu_counter *counter)
{
	return rawpmu_read(counter);
}

struct rawpmu_span_start rawpmu_span_prepare(const struct rawpmu_counter *counter)
{
	struct rawpmu_span_start start = { .counter = counter, .reader = RP_NO_SPAN_READER };
	const struct rp_evsel *evsel = rp_evsel_of(counter);

	if (!evsel)
		return start;
	/* An odd number means that a reset is under way, and matches none that can follow. */
	start.resets = rp_set_resets(evsel->set) & ~1U;
	if (rawpmu_owned_(counter)) {
		start.sequence = *evsel->sequence;
		start.reader = rp_span_reader(evsel->span_stub, rp_page_entry_of(evsel)->index);
	}
	start.count = rawpmu_read(counter);
	if (start.reader != RP_NO_SPAN_READER)
		rp_select(evsel->selection);
	return start;
}

/* Whether both register values are of this counter, and belong to the same sum. */
static bool registers_match(const struct rawpmu_span_start *start, const struct rp_evsel *evsel)
{
	return start->reader != RP_NO_SPAN_READER && rp_is_selected(evsel->selection) &&
	       *evsel->sequence == start->sequence;
}

uint64_t rawpmu_span_finish(const struct rawpmu_span_start *start, uint64_t difference)
{
	const struct rp_evsel *evsel = rp_evsel_of(start->counter);
	uint64_t count;

	if (!evsel)
		return 0;
	if (registers_match(start, evsel))
		return difference & (BIT64(RP_PERF_READ_WIDTH) - 1);

	count = rawpmu_read(start->counter);
	if (rp_set_resets(evsel->set) != start->resets || count < start->count)
		return 0;
	return count - start->count;
}
