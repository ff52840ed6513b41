// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <rawpmu/events.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "fields.h"
#include "judge.h"
#include "support.h"
#include "terminal.h"
#include "util/text.h"

#define EXIT_CANNOT_TELL 3
#define NAME_WIDTH 24

static const struct {
	const char *name;
	enum colour colour;
	int status;
} verdicts[] = {
	[NOT_JUDGED] = { "not-judged", PLAIN, EXIT_CANNOT_TELL },
	[SAME] = { "same", PLAIN, EXIT_SUCCESS },
	[IMPROVED] = { "improvement", GREEN, EXIT_SUCCESS },
	[CANNOT_TELL] = { "cannot-tell", YELLOW, EXIT_CANNOT_TELL },
	[REGRESSED] = { "regression", RED, EXIT_FAILURE },
};

struct comparison {
	struct limits limits;
	bool json;
	char **events; /* those that -e names */
	size_t nr_events;
	struct result_file old, new;
	struct judgement *rows;
	size_t nr_rows;
	enum verdict verdict;
};

static void put_amount(const struct measurement *measurement)
{
	if (!measurement || isnan(measurement->value))
		printf(" %16s", "-");
	else
		printf(" %16.*f", measurement->operations > 1 ? 3 : 0, measurement->value);
}

static void put_row(const struct judgement *row)
{
	const struct measurement *either = row->old ?: row->new;

	if (either->cpu >= 0)
		printf("cpu%-3d ", either->cpu);
	rp_put_padded(stdout, either->event, NAME_WIDTH - (either->cpu >= 0 ? 7 : 0));
	put_amount(row->old);
	put_amount(row->new);
	if (isnan(row->change))
		printf(" %9s %8s  ", "-", "-");
	else
		printf(" %+8.2f%% %7.2f%%  ", 100 * row->change, 100 * row->noise);
	put_coloured(verdicts[row->verdict].colour, verdicts[row->verdict].name, 0);
	fputs(*row->remark ? ": " : "", stdout);
	rp_put_padded(stdout, row->remark, 0);
	putchar('\n');
}

static void put_table(const struct comparison *comparison)
{
	const char *region = "";

	printf("%-*s %16s %16s %9s %8s\n", NAME_WIDTH, "", "old", "new", "change", "noise");
	for (size_t i = 0; i < comparison->nr_rows; i++) {
		const struct judgement *row = &comparison->rows[i];

		if (strcmp(region, (row->old ?: row->new)->region) != 0) {
			region = (row->old ?: row->new)->region;
			rp_put_padded(stdout, region, 0);
			puts(":");
		}
		put_row(row);
	}
}

static void put_json(const struct comparison *comparison)
{
	struct json_object *top = must(json_object_new_object()), *list;

	add_text(top, "verdict", verdicts[comparison->verdict].name);
	list = add_child(top, "events", json_object_new_array());
	for (size_t i = 0; i < comparison->nr_rows; i++) {
		const struct judgement *row = &comparison->rows[i];
		const struct measurement *either = row->old ?: row->new;
		struct json_object *object = add_child(list, NULL, json_object_new_object());

		add_text(object, "name", either->event);
		if (*either->region)
			add_text(object, "region", either->region);
		if (either->cpu >= 0)
			add_number(object, "cpu", true, either->cpu);
		add_real(object, "old", row->old ? row->old->value : NAN);
		add_real(object, "new", row->new ? row->new->value : NAN);
		add_real(object, "change", row->change);
		add_real(object, "noise", row->noise);
		add_text(object, "verdict", verdicts[row->verdict].name);
		if (*row->remark)
			add_text(object, "reason", row->remark);
	}
	print_json(top);
}

static void add_row(struct comparison *comparison, const struct measurement *old,
		    const struct measurement *new)
{
	bool wanted = !comparison->nr_events;
	struct judgement *row;

	for (size_t i = 0; i < comparison->nr_events; i++)
		wanted |= !strcasecmp(comparison->events[i], (old ?: new)->event);
	if (!wanted)
		return;
	comparison->rows = room_for(comparison->rows, comparison->nr_rows, sizeof(*row));
	row = &comparison->rows[comparison->nr_rows++];
	*row = judge(old, new, &comparison->limits);
	if (row->verdict > comparison->verdict)
		comparison->verdict = row->verdict;
}

static bool has_event(const struct result_file *file, const char *event)
{
	for (size_t i = 0; i < file->count; i++)
		if (!strcasecmp(file->list[i]->event, event))
			return true;
	return false;
}

static int compare(struct comparison *comparison, const char *old_path, const char *new_path)
{
	struct result_file *old = &comparison->old, *new = &comparison->new;

	if (!read_result_file(old, old_path) || !read_result_file(new, new_path))
		return EXIT_CANNOT_TELL;
	for (size_t i = 0; i < comparison->nr_events; i++) {
		if (!has_event(old, comparison->events[i])) {
			warnx("%s has no event '%s'; name it as it stands there", old_path,
			      comparison->events[i]);
			return EXIT_CANNOT_TELL;
		}
	}
	for (size_t i = 0; i < old->count; i++)
		add_row(comparison, old->list[i], find_measurement(new, old->list[i]));
	for (size_t i = 0; i < new->count; i++)
		if (!find_measurement(old, new->list[i]))
			add_row(comparison, NULL, new->list[i]);
	if (comparison->verdict == NOT_JUDGED) {
		warnx("these events tell only how busy the machine was; -e has them judged anyway");
		comparison->verdict = CANNOT_TELL;
	}
	(comparison->json ? put_json : put_table)(comparison);
	return verdicts[comparison->verdict].status;
}

static int take_percentage(const char *option, const char *text, double *fraction)
{
	char *end;

	*fraction = strtod(text, &end) / 100;
	if (end > text && isfinite(*fraction) && *fraction >= 0 && !end[strspn(end, " %\r")])
		return GO_ON;
	return usage_error("%s takes a percentage such as 1%% or 0.5%%, not '%s'", option, text);
}

static int take_event(void *arg, const char *event, int joined)
{
	struct comparison *comparison = arg;

	comparison->events = room_for(comparison->events, comparison->nr_events, sizeof(char *));
	comparison->events[comparison->nr_events++] = must(strdup(event));
	comparison->limits.chosen = true;
	return 0;
}

static int take_option(struct comparison *comparison, int option)
{
	switch (option) {
	case 'f':
		return take_percentage("--fail-above", optarg, &comparison->limits.fail_above);
	case 'n':
		return take_percentage("--noise", optarg, &comparison->limits.drift);
	case 'e':
		if (rawpmu_events_split(optarg, take_event, comparison))
			return usage_error("%s", rawpmu_last_error());
		return GO_ON;
	case 'j':
		comparison->json = true;
		return GO_ON;
	case 'h':
		return show_help();
	default:
		return bad_option();
	}
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "fail-above", required_argument, NULL, 'f' },
		{ "noise", required_argument, NULL, 'n' },
		{ "events", required_argument, NULL, 'e' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct comparison comparison = { .limits = { .fail_above = 0.01, .drift = NAN } };
	int option, status = GO_ON;

	while (status == GO_ON && (option = getopt_long(argc, argv, "e:jh", options, NULL)) != -1)
		status = take_option(&comparison, option);
	if (status == GO_ON)
		status = argc - optind == 2 ? compare(&comparison, argv[optind], argv[optind + 1]) :
					      usage_error("give two result files, OLD and NEW");
	while (comparison.nr_events)
		free(comparison.events[--comparison.nr_events]);
	free(comparison.events);
	free(comparison.rows);
	free_result_file(&comparison.old);
	free_result_file(&comparison.new);
	return status;
}

static const char help[] =
	"Usage: rawpmu compare [OPTION]... OLD NEW\n"
	"Show each difference between two result files beside its noise. The files come from\n"
	"'rawpmu stat --json' or the harness. Runs of one name in a file are pooled.\n\n"
	"      --fail-above PERCENT  the rise that is a regression, if also above the noise (1%)\n"
	"      --noise PERCENT       the least noise of cycles, misses and times (12%, or 25% with\n"
	"                            under three samples); instructions and branches have none\n"
	"  -e, --events LIST         judge only these\n"
	"  -j, --json                print JSON\n\n"
	"Exit status: 0 no regression, 1 regression, 3 cannot tell.\n\n"
	"Examples:\n"
	"  rawpmu compare old.json new.json\n"
	"  rawpmu compare --fail-above 0.5% -e instructions:u old.json new.json\n";

COMMAND(compare, .name = "compare", .summary = "tell a regression from noise in two result files",
	.help = help, .run = run);
