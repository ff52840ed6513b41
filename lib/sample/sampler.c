// SPDX-License-Identifier: MIT
/* A sampler's life, apart from opening its events and reading its rings. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/error.h"
#include "base/sized.h"
#include "sample/sampler.h"

int rp_sampler_new(struct rawpmu_sampler **out, const struct perf_event_attr *attr,
		   enum rp_format format)
{
	struct rawpmu_sampler *sampler = calloc(1, sizeof(*sampler));
	int err;

	if (!sampler)
		return rp_no_memory();
	err = rp_decoder_init(&sampler->decoder, attr);
	if (err) {
		free(sampler);
		return err;
	}
	sampler->next = rp_readers[sampler->decoder.plain_words];
	sampler->format = format;
	sampler->status.period = attr->freq ? 0 : attr->sample_period;
	*out = sampler;
	return 0;
}

void rawpmu_sampler_close(struct rawpmu_sampler *sampler)
{
	RP_DEFER_CANCELLATION;

	if (!sampler)
		return;
	for (size_t i = 0; i < sampler->nr_rings; i++)
		rp_ring_unmap(&sampler->rings[i]);
	rp_perf_fds_close(sampler->fds, sampler->nr_fds);
	free(sampler->rings);
	free(sampler->fds);
	free(sampler->polls);
	free(sampler->existing.text);
	free(sampler->passed_over);
	free(sampler);
}

static int switch_events(struct rawpmu_sampler *sampler, bool on)
{
	for (size_t i = 0; i < sampler->nr_fds; i++) {
		int err = rp_perf_fd_ioctl(&sampler->fds[i],
					   on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);

		if (err == -EBADF)
			return rp_fail(EBADF, RP_LOST_DESCRIPTOR("sampler"));
		if (err)
			return rp_fail(-err, "cannot %s sampling: %s", on ? "start" : "stop",
				       strerror(-err));
	}
	sampler->started = on;
	sampler->drained = false;
	return 0;
}

int rawpmu_sampler_start(struct rawpmu_sampler *sampler)
{
	const struct rawpmu_sampler_options *options = &sampler->options;
	bool resuming = sampler->started || sampler->existing.text;
	int err = switch_events(sampler, true);

	/* In this order a mapping may be reported twice, but cannot be missed. */
	if (err || resuming || !(options->flags & RAWPMU_SAMPLE_MAPPINGS) ||
	    options->flags & RAWPMU_SAMPLE_FROM_EXEC)
		return err;
	sampler->plain_end = NULL;
	return rp_existing_load(&sampler->existing,
				options->flags & RAWPMU_SAMPLE_CPUS ? -1 : options->id);
}

int rawpmu_sampler_stop(struct rawpmu_sampler *sampler)
{
	return switch_events(sampler, false);
}

/* closefrom() takes the last first. */
static bool has_lost_descriptors(const struct rawpmu_sampler *sampler)
{
	return sampler->nr_fds && !rp_perf_fd_is_ours(&sampler->fds[sampler->nr_fds - 1]);
}

int rawpmu_sampler_wait(struct rawpmu_sampler *sampler, int milliseconds)
{
	if (!sampler->nr_polls)
		return 0;
	if (has_lost_descriptors(sampler))
		return rp_fail(EBADF, RP_LOST_DESCRIPTOR("sampler"));
	if (poll(sampler->polls, sampler->nr_polls, milliseconds) < 0)
		return errno == EINTR ?
			       1 :
			       rp_fail(errno, "cannot wait for samples: %s", strerror(errno));
	for (size_t i = sampler->nr_polls; i--;)
		if (sampler->polls[i].revents & (POLLHUP | POLLERR | POLLNVAL))
			sampler->polls[i] = sampler->polls[--sampler->nr_polls];
	return sampler->nr_polls > 0;
}

/* The ring tells of a loss only with the next record that fits, so ask about the last ones. */
static uint64_t lost_by_kernel(const struct rawpmu_sampler *sampler)
{
	const struct perf_event_attr *attr = &sampler->decoder.attr;
	uint64_t events = 0, lost = 0;

	for (size_t i = 0; i < sampler->nr_fds; i++) {
		uint64_t values[2] = { 0 };

		if (rp_perf_fd_read(&sampler->fds[i], values, sizeof(values)) > 0) {
			events += values[0];
			lost += values[1];
		}
	}
	if (sampler->reads_lost)
		return lost;
	/* Before Linux 6.0 it can be worked out where every event makes a sample. */
	if (!attr->read_format && sampler->status.period == 1 && !sampler->started &&
	    sampler->drained && events > sampler->samples &&
	    (attr->type == PERF_TYPE_BREAKPOINT ||
	     (attr->type == PERF_TYPE_SOFTWARE && attr->config > PERF_COUNT_SW_TASK_CLOCK)))
		return events - sampler->samples;
	return 0;
}

int rawpmu_sampler_status(const struct rawpmu_sampler *sampler, struct rawpmu_sampler_status *out)
{
	struct rawpmu_sampler_status status = sampler->status;
	uint64_t lost = lost_by_kernel(sampler);

	if (has_lost_descriptors(sampler))
		return rp_fail(EBADF, RP_LOST_DESCRIPTOR("sampler"));
	status.passed_over = sampler->passed_over;
	status.samples = rp_samples_read(sampler);
	status.lost = sampler->lost_in_hardware +
		      (lost > sampler->lost_in_ring ? lost : sampler->lost_in_ring);
	return rp_struct_out(out, &status, sizeof(status));
}
