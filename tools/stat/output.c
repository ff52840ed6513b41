// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "stat.h"
#include "support.h"
#include "util/text.h"

int open_output(struct output *output)
{
	const char *path = output->request->output;

	if (output->file)
		return EXIT_SUCCESS;
	/* So that the command's own messages fall between our lines, not within them. */
	setlinebuf(stderr);
	output->file = !path ? stderr : !strcmp(path, "-") ? stdout : fopen(path, "ae");
	if (output->file)
		return EXIT_SUCCESS;
	warn("cannot write to %s", path);
	return EXIT_FAILURE;
}

int close_output(struct output *output)
{
	if (!output->file || output->file == stderr || output->file == stdout ||
	    !fclose(output->file))
		return EXIT_SUCCESS;
	warn("cannot write to %s", output->request->output);
	return EXIT_FAILURE;
}

static void put_jestat_fields(const struct rawpmu_result *row, const char *separator, FILE *file)
{
	fprintf(file, "%3d%s", row->target, separator);
	rp_put_csv(file, row->name, separator);
	if (row->quality == RAWPMU_NOT_COUNTED)
		fprintf(file, "%s<not counted>", separator);
	else if (row->is_metric)
		fprintf(file, "%s%g", separator, row->value);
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
	else if (row->is_metric)
		fprintf(file, " %'15.3f", row->value);
	else
		fprintf(file, " %'15" PRIu64, row->count);
	if (row->quality == RAWPMU_SCALED && row->time_enabled)
		fprintf(file, " [%.2f%%]",
			100 * (double)row->time_running / (double)row->time_enabled);
	else if (row->quality != RAWPMU_EXACT && row->quality != RAWPMU_NOT_COUNTED)
		fprintf(file, " [%s]", rawpmu_quality_name(row->quality));
}

static void put_jestat(const struct output *output, const struct rawpmu_results *results,
		       double seconds)
{
	const struct request *request = output->request;
	const struct rawpmu_result *row;

	for (size_t i = 0; (row = rawpmu_results_at(results, i)); i++) {
		if (seconds > 0)
			fprintf(output->file, "%.9f\t", seconds);
		if (request->separator)
			put_jestat_fields(row, request->separator, output->file);
		else
			put_jestat_columns(row, request->per_target, output->file);
		fputc('\n', output->file);
	}
	fflush(output->file);
}

/* Says each reason once, unless the results on stderr are about to. */
static void explain(struct output *output, const struct rawpmu_results *results)
{
	const struct request *request = output->request;
	bool told = request->json ||
		    !(request->separator || request->interval_ms || request->jestat);
	const struct rawpmu_result *row;

	if (output->incomplete)
		return;
	for (size_t i = 0; (row = rawpmu_results_at(results, i)) && !row->is_metric; i++) {
		const char *reason = row->reason;

		output->incomplete |= row->quality == RAWPMU_NOT_COUNTED;
		for (size_t earlier = 0; reason && earlier < i; earlier++)
			if (!strcmp(rawpmu_results_at(results, earlier)->reason ?: "", reason))
				reason = NULL;
		if (reason && !(told && output->file == stderr))
			warnx("not counted: %s", reason);
	}
}

int write_output(struct output *output, const struct rawpmu_results *results, double seconds)
{
	const struct request *request = output->request;
	int err = 0;

	if (!output->started && !request->append && output->file != stderr)
		emptied(output->file);
	output->started = true;
	explain(output, results);
	if (request->json)
		err = rawpmu_results_write_json(results, output->file);
	else if (request->jestat)
		put_jestat(output, results, seconds);
	else if (request->separator)
		err = rawpmu_results_write_csv(results, output->file, request->separator, 0);
	else
		err = rawpmu_results_write_table(results, output->file);
	return err ? library_error() : EXIT_SUCCESS;
}
