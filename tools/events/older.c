// SPDX-License-Identifier: MIT
/* libpfm4's evt2raw, and jevents' showevent, listevents and event-rmap, with their own output. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/common.h"
#include "support.h"
#include "util/macros.h"
#include "util/text.h"

/* Ends a walk or a look-up at its first event. */
#define DONE 1

static const struct option help_only[] = { { "help", no_argument, NULL, 'h' }, { NULL } };

static bool is_intel(const struct rawpmu_event *event)
{
	return strstr(event->core->id, "Intel");
}

static unsigned int bits(uint64_t word, unsigned int first, unsigned int count)
{
	return word >> first & ((1u << count) - 1);
}

static void print_full_name(const struct rawpmu_event *event)
{
	const struct perf_event_attr *attr = event->attr;
	bool x86 = strncmp(event->core->id, "0x", 2) != 0;

	printf("\t%s::", *event->core->libpfm ? event->core->libpfm : "perf");
	for (const char *at = event->name; *at; at++)
		putchar(*at == '.' ? ':' : toupper((unsigned char)*at));
	if (!*event->name)
		printf("r%" PRIx64, event->code);
	if (x86)
		printf(":e=%u:i=%u:c=%u", bits(event->code, 18, 1), bits(event->code, 23, 1),
		       bits(event->code, 24, 8));
	if (is_intel(event))
		printf(":t=%u:intx=%u:intxcp=%u", bits(event->code, 21, 1),
		       bits(event->code, 32, 1), bits(event->code, 33, 1));
	printf(":u=%d:k=%d", !attr->exclude_user, !attr->exclude_kernel);
	if (!is_intel(event))
		printf(x86 ? ":h=%d" : ":hv=%d", !attr->exclude_hv);
}

struct translation {
	const char *text;
	bool verbose;
};

static int print_raw(void *arg, const struct rawpmu_event *event)
{
	const struct translation *translation = arg;
	const struct perf_event_attr *attr = event->attr;
	char perf[EVENT_TEXT_SIZE];
	bool hypervisor;

	if (!has_raw_code(event) || attr->type == PERF_TYPE_HARDWARE ||
	    attr->type == PERF_TYPE_HW_CACHE)
		return 0;
	/* libpfm4 never excludes a level that the PMU cannot tell apart. */
	hypervisor = !attr->exclude_hv || is_intel(event);
	printf("r%" PRIx64, event->code);
	if (attr->exclude_user || attr->exclude_kernel || !hypervisor)
		printf(":%s%s%s", attr->exclude_user ? "" : "u", attr->exclude_kernel ? "" : "k",
		       hypervisor ? "h" : "");
	if (translation->verbose)
		print_full_name(event);
	putchar('\n');
	rawpmu_event_format(event, perf, sizeof(perf));
	warn_of_raw_code(translation->text, event, perf);
	if (event->warning)
		warnx("warning: %s: %s", translation->text, event->warning);
	return DONE;
}

static int evt2raw(int argc, char **argv)
{
	struct model_choice choice = { getenv("LIBPFM_FORCE_PMU") };
	struct translation translation = { 0 };
	char text[2 * EVENT_TEXT_SIZE], prefix[64];
	struct rawpmu_model *model = NULL;
	int option, ret, end = 0;

	while ((option = getopt_long(argc, argv, "vh", help_only, NULL)) != -1) {
		if (option != 'v')
			return option == 'h' ? show_help() : (bad_option(), EXIT_FAILURE);
		translation.verbose = true;
	}
	if (argc - optind != 1)
		return usage_error("name one event"), EXIT_FAILURE;
	translation.text = argv[optind];
	/* A prefix may name any CPU, since nothing is counted. An empty one picks libpfm4's syntax. */
	if (sscanf(translation.text, "%63[^:]::%n", prefix, &end) == 1 && end && !choice.name)
		open_model(&(struct model_choice){ prefix }, &model);
	if (!model && open_model(&choice, &model))
		return library_error();
	snprintf(text, sizeof(text), "%s%s",
		 end || strchr(translation.text, '/') ? "" : "::", translation.text);
	ret = rawpmu_encode(model, text, print_raw, &translation);
	rawpmu_model_close(model);
	if (!ret)
		warnx("%s is not a raw hardware event; perf takes it by that name",
		      translation.text);
	return ret < 0 ? library_error() : ret == DONE ? EXIT_SUCCESS : EXIT_FAILURE;
}

COMMAND(evt2raw, .program = "evt2raw", .run = evt2raw,
	.summary = "turn an event's name into perf's raw code",
	.help = "Usage: evt2raw [-v] EVENT\n"
		"Print an event, in libpfm4's syntax, as a raw code for perf.\n"
		"\n"
		"Options:\n"
		"  -v          add its full name, with every modifier\n"
		"  -h, --help  show this help\n"
		"\n"
		"Environment:\n"
		"  LIBPFM_FORCE_PMU  another CPU than this one, as in skx\n"
		"\n"
		"Examples:\n"
		"  evt2raw skx::inst_retired.any_p:u:c=1:i\n");

struct showing {
	const char *text;
	bool test, failed;
};

static int show(void *arg, const struct rawpmu_event *event)
{
	const struct perf_event_attr *attr = event->attr;
	struct showing *showing = arg;
	char perf[EVENT_TEXT_SIZE];
	const char *why;

	if (event->flags & RAWPMU_EVENT_NO_CODE) {
		rawpmu_event_format(event, perf, sizeof(perf));
		puts(perf);
	} else {
		printf("%s/config=0x%" PRIx64, event->pmu, event->code);
		if (attr->config1)
			printf(",config1=0x%llx", attr->config1);
		if (attr->config2)
			printf(",config2=0x%llx", attr->config2);
		printf(",name=%s/\n", showing->text);
	}
	why = showing->test ? try_event(event) : NULL;
	if (why)
		warnx("cannot open %s: %s", showing->text, why);
	else if (event->warning)
		warnx("warning: %s: %s", showing->text, event->warning);
	showing->failed |= why != NULL;
	return 0;
}

static int showevent(int argc, char **argv)
{
	struct showing showing = { 0 };

	if (argc < 2)
		return usage_error("name an event");
	for (int i = 1; i < argc; i++) {
		showing.text = argv[i];
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
			return show_help();
		if (!strcmp(argv[i], "--test")) {
			showing.test = true;
		} else if (rawpmu_encode(NULL, argv[i], show, &showing)) {
			fprintf(stderr, "Cannot resolve %s\n", argv[i]);
			showing.failed = library_error();
		}
	}
	return showing.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

COMMAND(showevent, .program = "showevent", .run = showevent,
	.summary = "show events in perf's syntax",
	.help = "Usage: showevent [--test] EVENT...\n"
		"Print each event with its config words, for perf.\n"
		"\n"
		"Options:\n"
		"      --test  also open the events after this option\n"
		"  -h, --help  show this help\n"
		"\n"
		"Examples:\n"
		"  showevent instructions\n");

/* jevents has the terms in the order of Intel's files, then the code, then the extra register. */
static void print_terms(FILE *out, const struct rawpmu_event *event)
{
	static const char *const qualifiers[] = { ",cmask=", ",inv=", ",any=", ",edge=", ",eq=" };
	char perf[EVENT_TEXT_SIZE];
	const char *term;

	rawpmu_event_format(event, perf, sizeof(perf));
	if (!event->core || !(event->flags & RAWPMU_EVENT_IMPORTED)) {
		fputs(perf + (strncmp(perf, "uncore_", 7) || event->flags & RAWPMU_EVENT_KERNEL ?
				      0 :
				      7),
		      out);
		return;
	}
	fprintf(out, "%s/", event->pmu);
	term = strstr(perf, ",umask=");
	if (term)
		fprintf(out, "umask=0x%02lx,", strtoul(term + strlen(",umask="), NULL, 0));
	if (event->period)
		fprintf(out, "period=%" PRIu64 ",", event->period);
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		term = strstr(perf, qualifiers[i]);
		if (term)
			fprintf(out, "%s%lu,", qualifiers[i] + 1,
				strtoul(term + strlen(qualifiers[i]), NULL, 0));
	}
	term = strchr(perf, '/') + 1;
	fprintf(out, "%.*s%s", (int)strcspn(term, ",/"), term,
		event->attr->config1 ? strrchr(perf, ',') : "/");
}

struct listing {
	const char *glob;
	bool verbose, imported;
	char **entries;
	size_t count;
};

static int add_entry(void *arg, const struct rawpmu_event *event)
{
	struct listing *listing = arg;
	char name[EVENT_TEXT_SIZE], *entry;
	bool alias = event->flags & RAWPMU_EVENT_KERNEL;
	size_t length;
	FILE *out;

	listing->imported |= !alias;
	snprintf(name, sizeof(name), "%s%s%s%s", alias ? event->pmu : "", alias ? "/" : "",
		 event->name, alias ? "/" : "");
	if (fnmatch(listing->glob, alias ? name : rp_lower_case(name), 0))
		return 0;
	out = must(open_memstream(&entry, &length));
	fprintf(out, "%-40s ", name);
	print_terms(out, event);
	if (listing->verbose && *event->description)
		fprintf(out, "\n\t%s", event->description);
	fclose(out);
	listing->entries = room_for(listing->entries, listing->count, sizeof(*listing->entries));
	listing->entries[listing->count++] = must(entry);
	return 0;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int listevents(int argc, char **argv)
{
	struct listing listing = { 0 };
	int option, err;

	while ((option = getopt_long(argc, argv, "vh", help_only, NULL)) != -1) {
		if (option != 'v')
			return option == 'h' ? show_help() : bad_option();
		listing.verbose = true;
	}
	listing.glob = optind < argc ? argv[optind] : "*";
	err = rawpmu_events_walk(NULL, RAWPMU_EVENT_IMPORTED, add_entry, &listing) ?:
		      rawpmu_events_walk(NULL, RAWPMU_EVENT_KERNEL, add_entry, &listing);
	if (listing.count)
		qsort(listing.entries, listing.count, sizeof(*listing.entries), compare_entries);
	for (size_t i = 0; i < listing.count; i++) {
		if (!err && listing.imported)
			puts(listing.entries[i]);
		free(listing.entries[i]);
	}
	free(listing.entries);
	if (err)
		return library_error();
	if (!listing.imported)
		warnx("no events are imported for %s; run 'rawpmu events update'",
		      rawpmu_model_core(NULL, 0)->id);
	return listing.imported ? EXIT_SUCCESS : EXIT_FAILURE;
}

COMMAND(listevents, .program = "listevents", .run = listevents,
	.summary = "list the imported events and the kernel's",
	.help = "Usage: listevents [-v] [GLOB]\n"
		"List this CPU's imported events and the kernel's aliases, each in perf's syntax.\n"
		"\n"
		"Options:\n"
		"  -v          add descriptions\n"
		"  -h, --help  show this help\n"
		"\n"
		"Examples:\n"
		"  listevents -v 'br_misp*'\n");

struct best_name {
	char *name, *description;
	int score;
};

/* Of a code's names, the best needs no extra register and is not deprecated. */
static int keep_best(void *arg, const struct rawpmu_event *event)
{
	struct best_name *best = arg;
	int score = 1 + 2 * !event->attr->config1 + !(event->flags & RAWPMU_EVENT_DEPRECATED);

	if (score <= best->score || (best->score && event->flags & RAWPMU_EVENT_GENERIC))
		return 0;
	free(best->name);
	free(best->description);
	*best = (struct best_name){ must(strdup(event->name)), must(strdup(event->description)),
				    score };
	return 0;
}

static int event_rmap(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct best_name best = { 0 };
		char *end;
		uint64_t code = strtoull(argv[i], &end, 0);
		int err;

		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
			return show_help();
		if (end == argv[i] || end[strspn(end, " \t\r\n")]) {
			warnx("'%s' is not a number; write hex after 0x", argv[i]);
			continue;
		}
		err = rawpmu_decode(NULL, code, NULL, keep_best, &best);
		if (err && err != -ENOENT)
			library_error();
		if (best.name)
			printf("%" PRIx64 ": %s : %s\n", code, rp_lower_case(best.name),
			       best.description);
		else
			printf("%" PRIx64 " not found\n", code);
		free(best.name);
		free(best.description);
	}
	return EXIT_SUCCESS;
}

COMMAND(event_rmap, .program = "event-rmap", .run = event_rmap,
	.summary = "find the name of an event's code",
	.help = "Usage: event-rmap NUMBER...\n"
		"Print the name and description of each of this CPU's event codes.\n"
		"\n"
		"Options:\n"
		"  -h, --help  show this help\n"
		"\n"
		"Examples:\n"
		"  event-rmap 0x412e\n");
