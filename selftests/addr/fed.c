// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stands in for the sampler beneath "rawpmu addr", with what PEBS would give: $FED_SAMPLES samples
 * over $FED_LINES cache lines of a buffer called $FED_NAME. Every second one is a store that hits
 * the first line in L1; the others are loads from memory, of each line in turn. It ends by printing
 * the process's peak memory.
 */
#include <rawpmu/sample.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define START 0x10000000
#define LINE 64

struct rawpmu_sampler {
	uint64_t samples, wanted, lines;
	struct rawpmu_record record;
};

static uint64_t setting(const char *name, uint64_t otherwise)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : otherwise;
}

int rawpmu_sampler_open(struct rawpmu_sampler **sampler, const struct perf_event_attr *attr,
			const struct rawpmu_sampler_options *options)
{
	static struct rawpmu_sampler only;

	only.wanted = setting("FED_SAMPLES", 1000);
	only.lines = setting("FED_LINES", 10);
	*sampler = &only;
	return 0;
}

int rawpmu_sampler_open_addresses(struct rawpmu_sampler **sampler,
				  const struct rawpmu_source_options *source,
				  const struct rawpmu_sampler_options *options)
{
	return rawpmu_sampler_open(sampler, NULL, options);
}

static struct rawpmu_record make_sample(uint64_t n, uint64_t lines)
{
	struct rawpmu_record sample = { PERF_RECORD_SAMPLE, .pid = 1, .time = 1000 * (n + 1) };

	if (n % 2) {
		sample.address = START + n / 2 % lines * LINE;
		sample.weight = 300;
		sample.data_source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, LOC_RAM);
	} else {
		sample.address = START + 8;
		sample.data_source = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1);
	}
	sample.data_source |= PERF_MEM_S(LVL, HIT);
	return sample;
}

int rawpmu_sampler_next(struct rawpmu_sampler *sampler, const struct rawpmu_record **record)
{
	if (!sampler->record.type)
		sampler->record = (struct rawpmu_record){
			RAWPMU_RECORD_BUFFER,
			.pid = 1,
			.address = START,
			.length = sampler->lines * LINE,
			.name = getenv("FED_NAME") ?: "grid",
		};
	else if (sampler->samples < sampler->wanted)
		sampler->record = make_sample(sampler->samples++, sampler->lines);
	else
		return 0;
	*record = &sampler->record;
	return 1;
}

int rawpmu_sampler_status(const struct rawpmu_sampler *sampler,
			  struct rawpmu_sampler_status *status)
{
	*status = (struct rawpmu_sampler_status){
		.source = "pebs",
		.meaning = "made-up loads and stores",
		.samples = sampler->samples,
		.lost = setting("FED_LOST", 0),
		.period = 1,
		.mode = RAWPMU_USER,
	};
	return 0;
}

void rawpmu_sampler_close(struct rawpmu_sampler *sampler)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	fprintf(stderr, "peak %ld KiB\n", usage.ru_maxrss);
}

int rawpmu_sampler_start(struct rawpmu_sampler *sampler)
{
	return 0;
}

int rawpmu_sampler_stop(struct rawpmu_sampler *sampler)
{
	return 0;
}

int rawpmu_sampler_wait(struct rawpmu_sampler *sampler, int milliseconds)
{
	return 0;
}

int rawpmu_name_buffer(const void *start, size_t length, const char *name)
{
	return 0;
}
