// SPDX-License-Identifier: MIT
/* rawpmu encode: from names to codes. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/common.h"
#include "fields.h"

struct encoder {
	struct rawpmu_model *model;
	int style; /* its option's letter, or 0 for columns */
	bool test;
	struct json_object *json;
	const char *text;
	int status;
};

static void print_line(struct encoder *encoder, const struct rawpmu_event *event)
{
	char line[3 * EVENT_TEXT_SIZE + 3], *perf = line, *raw, *end;
	int length;

	if (!encoder->style) {
		perf = mempcpy(line, encoder->text, strnlen(encoder->text, EVENT_TEXT_SIZE));
		*perf++ = '\t';
	}
	length = rawpmu_event_format(event, perf, EVENT_TEXT_SIZE);
	if (length < 0) {
		encoder->status = library_error();
		return;
	}
	end = raw = perf + length;
	if (encoder->style != 'p' && has_raw_code(event)) {
		end = format_raw(event, perf, raw + 1);
		warn_of_raw_code(encoder->text, event, perf);
		*raw++ = '\t';
	} else if (encoder->style == 'r') {
		warnx("%s has no raw code; use %s", encoder->text, perf);
		encoder->status = EXIT_FAILURE;
		return;
	}
	*end++ = '\n';
	if (encoder->style != 'r')
		raw = line;
	fwrite_unlocked(raw, 1, end - raw, stdout);
}

static int print_event(void *arg, const struct rawpmu_event *event)
{
	struct encoder *encoder = arg;
	struct json_object *object = NULL;
	const char *why;

	if (event->warning)
		warnx("warning: %s: %s", encoder->text, event->warning);
	if (encoder->json)
		object = add_child(encoder->json, NULL, event_json(encoder->text, event));
	else
		print_line(encoder, event);
	if (!encoder->test)
		return 0;
	why = try_event(event);
	if (object)
		add_flag(object, "usable", !why);
	if (why) {
		warnx("cannot open %s on %s: %s", encoder->text, event->pmu, why);
		encoder->status = EXIT_FAILURE;
	}
	return 0;
}

static int encode(void *arg, const char *text, int joined)
{
	struct encoder *encoder = arg;

	encoder->text = text;
	if (rawpmu_encode(encoder->model, text, print_event, encoder))
		encoder->status = library_error();
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		MODEL_OPTIONS,
		{ "perf", no_argument, NULL, 'p' },
		{ "raw", no_argument, NULL, 'r' },
		{ "json", no_argument, NULL, 'j' },
		{ "test", no_argument, NULL, 't' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL },
	};
	struct model_choice choice = { 0 };
	struct encoder encoder = { 0 };
	int option;

	while ((option = getopt_long(argc, argv, "m:f:prth", options, NULL)) != -1) {
		if (strchr("prj", option) && encoder.style && encoder.style != option)
			return usage_error("choose one of --perf, --raw and --json");
		if (strchr("prj", option))
			encoder.style = option;
		else if (option == 't')
			encoder.test = true;
		else if (!choose_model(&choice, option, optarg))
			return option == 'h' ? show_help() : bad_option();
	}
	if (optind == argc)
		return usage_error("name an event, as in 'rawpmu encode branch-misses'");
	if (open_model(&choice, &encoder.model))
		return library_error();
	encoder.json = encoder.style == 'j' ? json_object_new_array() : NULL;
	for (; optind < argc; optind++)
		if (!strpbrk(argv[optind], ",{}"))
			encode(&encoder, argv[optind], false);
		else if (rawpmu_events_split(argv[optind], encode, &encoder))
			encoder.status = library_error();
	if (encoder.json)
		print_json(encoder.json);
	rawpmu_model_close(encoder.model);
	return encoder.status;
}

COMMAND(encode, .name = "encode", .run = run, .summary = "turn event names into codes",
	.help = "Usage: rawpmu encode [OPTION]... EVENT...\n"
		"Print each event as written, in perf's syntax, and as a raw code, with tabs between.\n"
		"An event gets a line for each type of core, or each instance of its PMU.\n"
		"\n"
		"Options:\n" MODEL_HELP "  -p, --perf         print only perf's syntax\n"
		"  -r, --raw          print only the raw code, rXXXX\n"
		"      --json         print every field, as JSON\n"
		"  -t, --test         also open each event, and fail if it cannot be counted here\n"
		"  -h, --help         show this help\n"
		"\n"
		"Examples:\n"
		"  rawpmu encode branch-misses:u\n"
		"  rawpmu encode --model cortex-a53 --raw L2D_CACHE_REFILL\n"
		"  rawpmu encode --model skylakex --json inst_retired.any_p:c=1:i\n");
