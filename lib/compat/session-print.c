// SPDX-License-Identifier: MIT
/* A session's counts, in jestat's formats. */
#include <inttypes.h>
#include <jsession.h>
#include <string.h>

#include "util/text.h"

#define ALL_CPUS (-1)

struct line {
	const char *name;
	int cpu;
	uint64_t count, enabled, running;
	bool open;
};

static void add(struct line *line, struct event *event, int nr_cpus)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (line->cpu != ALL_CPUS && line->cpu != cpu)
			continue;
		line->open |= event->efd[cpu].fd >= 0;
		line->count += event_scaled_value(event, cpu);
		line->enabled += event->efd[cpu].val[1];
		line->running += event->efd[cpu].val[2];
	}
}

static struct line sum_up(struct eventlist *list, struct event *event, int cpu, bool merge)
{
	struct line line = { event->extra.name ?: event->event, cpu };

	add(&line, event, list->num_cpus);
	for (struct event *other = event->next; merge && other; other = other->next)
		if (other->orig == event)
			add(&line, other, list->num_cpus);
	return line;
}

static bool is_counted(const struct line *line)
{
	return line->open && (line->running || !line->enabled);
}

static void print_columns(FILE *out, const struct line *line, const char *separator)
{
	char count[32] = "<not counted>";

	if (line->cpu != ALL_CPUS)
		fprintf(out, "%3d ", line->cpu);
	if (is_counted(line))
		snprintf(count, sizeof(count), "%'" PRIu64, line->count);
	fprintf(out, "%-30s %15s", line->name, count);
	if (line->running && line->running < line->enabled - line->enabled / 10000)
		fprintf(out, " [%2.2f%%]", 100 * (double)line->running / (double)line->enabled);
	fputc('\n', out);
}

static void print_fields(FILE *out, const struct line *line, const char *separator)
{
	fprintf(out, "%3d%s", line->cpu, separator);
	rp_put_csv(out, line->name, separator);
	fputs(separator, out);
	if (is_counted(line))
		fprintf(out, "%" PRIu64, line->count);
	fprintf(out, "%s%" PRIu64 "%s%" PRIu64 "\n", separator, line->enabled, separator,
		line->running);
}

static void print_lines(FILE *out, struct eventlist *list, const struct session_print *options,
			bool by_cpu, void (*print)(FILE *, const struct line *, const char *))
{
	static const struct session_print defaults;

	options = options ?: &defaults;
	for (struct event *event = list->eventlist; event; event = event->next) {
		if (options->merge && event->orig)
			continue;
		for (int cpu = 0; cpu < (by_cpu ? list->num_cpus : 1); cpu++) {
			struct line line = sum_up(list, event, by_cpu ? cpu : ALL_CPUS,
						  options->merge);

			if (by_cpu && !line.open)
				continue;
			fputs(options->prefix ?: "", out);
			print(out, &line, options->sep ?: ";");
		}
	}
}

void session_print_aggr(FILE *out, struct eventlist *list, struct session_print *options)
{
	print_lines(out, list, options, false, print_columns);
}

void session_print(FILE *out, struct eventlist *list, struct session_print *options)
{
	print_lines(out, list, options, true, print_columns);
}

void session_print_csv(FILE *out, struct eventlist *list, struct session_print *options)
{
	print_lines(out, list, options, true, print_fields);
}

void session_print_timestamp(char *text, int size, double seconds)
{
	snprintf(text, size, "%.9f\t", seconds);
}

void print_event_list_attr(struct eventlist *list, FILE *out)
{
	for (struct event *event = list->eventlist; event; event = event->next) {
		fprintf(out, "%s\n%s\n", event->event, event->extra.decoded);
		jevent_print_attr(out, &event->attr);
		fputs("pmus:", out);
		for (size_t i = 0; i < event->extra.pmus.gl_pathc; i++)
			fprintf(out, " %s", jevent_pmu_name(&event->extra, (int)i, NULL));
		fputs("\n\n", out);
	}
}
