// SPDX-License-Identifier: MIT
/* Sends stat's results where they were asked for, in the format that was asked for. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "stat.h"
#include "support.h"
#include "util/text.h"

static bool names_file(const struct request *request)
{
	return request->output && strcmp(request->output, "-") != 0;
}

int open_output(struct output *output)
{
	const struct request *request = output->request;
	unsigned int flags = 0;

	if (output->opened)
		return EXIT_SUCCESS;
	output->opened = true;
	/* So that the command's own messages fall between our lines, not within them. */
	setlinebuf(stderr);
	if (!names_file(request))
		return EXIT_SUCCESS;
	if (request->append)
		flags |= OUTPUT_APPEND;
	if (request->interval_ms)
		flags |= OUTPUT_LIVE;
	return output_file_open(&output->file, request->output, flags);
}

int close_output(struct output *output)
{
	while (output->nr_reasons)
		free(output->reasons[--output->nr_reasons]);
	free(output->reasons);
	if (output->stream && !output->failed)
		return output_file_commit(&output->file);
	output_file_discard(&output->file);
	return EXIT_SUCCESS;
}

static void put_jestat_fields(const struct rawpmu_result *row, const char *separator, FILE *file)
{
	fprintf(file, "%3d%s", row->target, separator);
	rp_put_csv(file, row->name, separator);
	if (row->quality == RAWPMU_NOT_COUNTED)
		fprintf(file, "%s<not counted>", separator);
	else if (row->is_metric)
		fprintf(file, "%s%g", separator, row->value);
	else if (row->scale != 1)
		fprintf(file, "%s%.15g", separator, row->value);
	else
		fprintf(file, "%s%" PRIu64, separator, row->count);
	fprintf(file, "%s%" PRIu64 "%s%" PRIu64, separator, row->time_enabled, separator,
		row->time_running);
}

static void put_jestat_columns(const struct rawpmu_result *row, bool per_target, FILE *file)
{
	if (per_target)
		fprintf(file, "%3d ", row->target);
	rp_put_padded(file, row->name, 30);
	if (row->quality == RAWPMU_NOT_COUNTED)
		fprintf(file, " %15s", "<not counted>");
	else if (row->is_metric || row->scale != 1)
		fprintf(file, " %'15.3f", row->value);
	else
		fprintf(file, " %'15" PRIu64, row->count);
	if (row->quality == RAWPMU_SCALED && row->time_enabled)
		fprintf(file, " [%.2f%%]",
			100 * (double)row->time_running / (double)row->time_enabled);
	else if (row->quality != RAWPMU_EXACT && row->quality != RAWPMU_NOT_COUNTED)
		fprintf(file, " [%s]", rawpmu_quality_name(row->quality));
}

static int put_jestat(const struct output *output, const struct rawpmu_results *results,
		      double seconds)
{
	const struct request *request = output->request;
	const struct rawpmu_result *row;

	for (size_t i = 0; (row = rawpmu_results_at(results, i)); i++) {
		if (seconds > 0)
			fprintf(output->stream, "%.9f\t", seconds);
		if (request->separator)
			put_jestat_fields(row, request->separator, output->stream);
		else
			put_jestat_columns(row, request->per_target, output->stream);
		fputc('\n', output->stream);
	}
	if (!fflush(output->stream) && !ferror(output->stream))
		return EXIT_SUCCESS;
	warn("cannot write the results");
	return EXIT_FAILURE;
}

static void tell_once(struct output *output, const struct rawpmu_result *row)
{
	for (size_t i = 0; i < output->nr_reasons; i++)
		if (!strcmp(output->reasons[i], row->reason))
			return;
	output->reasons = room_for(output->reasons, output->nr_reasons, sizeof(char *));
	output->reasons[output->nr_reasons++] = must(strdup(row->reason));
	if (row->quality == RAWPMU_NOT_COUNTED)
		warnx("not counted: %s", row->reason);
	else
		warnx("%s: %s", rawpmu_quality_name(row->quality), row->reason);
}

/* Says why counts are wrong or missing, unless the results on stderr are about to. */
static void explain(struct output *output, const struct rawpmu_results *results)
{
	const struct request *request = output->request;
	bool has_reasons = request->json ||
			   !(request->separator || request->interval_ms || request->jestat);
	const struct rawpmu_result *row;

	for (size_t i = 0; (row = rawpmu_results_at(results, i)) && !row->is_metric; i++) {
		output->incomplete |= row->quality == RAWPMU_NOT_COUNTED;
		if (has_reasons && output->stream == stderr)
			continue;
		if (row->reason)
			tell_once(output, row);
	}
}

static FILE *stream_of(struct output *output)
{
	if (names_file(output->request))
		return output_file_stream(&output->file);
	return output->request->output ? stdout : stderr;
}

static int put_results(struct output *output, const struct rawpmu_results *results, double seconds)
{
	const struct request *request = output->request;
	int err;

	output->stream = stream_of(output);
	if (!output->stream)
		return EXIT_FAILURE;
	explain(output, results);
	if (request->json)
		err = rawpmu_results_write_json(results, output->stream);
	else if (request->jestat)
		return put_jestat(output, results, seconds);
	else if (request->separator)
		err = rawpmu_results_write_csv(results, output->stream, request->separator, 0);
	else
		err = rawpmu_results_write_table(results, output->stream);
	return err ? library_error() : EXIT_SUCCESS;
}

int write_output(struct output *output, const struct rawpmu_results *results, double seconds)
{
	int status = put_results(output, results, seconds);

	if (status)
		output->failed = true;
	return status;
}
