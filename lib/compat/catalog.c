// SPDX-License-Identifier: MIT
/* The events that are known: where they come from, walks over them, and their names by code. */
#include <errno.h>
#include <jevents.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "compat.h"
#include "util/text.h"

#define CODE_AND_MASK 0xffff

/* What rmap_event() has lent out. */
struct loan {
	struct loan *next;
	unsigned int code;
	char *name, *description;
};

static struct rawpmu_model *model;
static struct loan *loans;
static pthread_mutex_t loans_lock = PTHREAD_MUTEX_INITIALIZER;

const struct rawpmu_model *rp_jevents_model(void)
{
	return model;
}

static void free_loan(struct loan *loan)
{
	free(loan->name);
	free(loan->description);
	free(loan);
}

int read_events(const char *file)
{
	struct rawpmu_model *fresh;
	int err = rawpmu_model_open(&fresh, NULL, file);

	if (err)
		return err;
	rawpmu_model_close(model);
	model = fresh;
	while (loans) {
		struct loan *loan = loans;

		loans = loan->next;
		free_loan(loan);
	}
	return 0;
}

struct walk {
	int (*with_event)(void *data, char *name, char *event, char *description);
	int (*with_terms)(void *data, char *name, char *terms, char *description, char *pmu);
	void *data;
};

/* Callbacks may write to their strings, so they get copies. */
static int call(const struct walk *walk, const struct rawpmu_event *event, char *description)
{
	char name[RP_JEVENTS_TEXT], text[RP_JEVENTS_TEXT], *rest = text, *pmu;
	int length = rawpmu_event_format(event, text, sizeof(text));

	if (length < 0)
		return length;
	snprintf(name, sizeof(name), "%s", event->name);
	if (walk->with_event)
		return walk->with_event(walk->data, rp_lower_case(name), text, description);
	pmu = strsep(&rest, "/");
	if (!strncmp(pmu, "uncore_", strlen("uncore_")))
		pmu += strlen("uncore_");
	return walk->with_terms(walk->data, rp_lower_case(name), rest ? strsep(&rest, "/") : text,
				description, pmu);
}

static int visit(void *walk, const struct rawpmu_event *event)
{
	char *description = strdup(event->description);
	int result = description ? call(walk, event, description) : -ENOMEM;

	free(description);
	return result;
}

int walk_events(int (*fn)(void *data, char *name, char *event, char *description), void *data)
{
	struct walk walk = { .with_event = fn, .data = data };

	return rawpmu_events_walk(model, RAWPMU_EVENT_IMPORTED | RAWPMU_EVENT_BUILTIN, visit,
				  &walk);
}

/* Not the library's walk, which leaves out the aliases that it has better names for. */
int walk_perf_events(int (*fn)(void *data, char *name, char *event, char *description), void *data)
{
	char terms[RP_JEVENTS_TEXT], name[RP_JEVENTS_TEXT], event[2 * RP_JEVENTS_TEXT];
	glob_t files = { 0 };
	int result = 0;

	glob(RP_JEVENTS_PMUS "/*/events/*", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc && !result; i++) {
		char *pmu = files.gl_pathv[i] + sizeof(RP_JEVENTS_PMUS), none[] = "";
		const char *alias = strrchr(pmu, '/') + 1;

		/* A dot marks an alias's scale or unit. */
		if (strchr(alias, '.') || !rp_jevents_read(terms, "%s", files.gl_pathv[i]))
			continue;
		*strchr(pmu, '/') = '\0';
		snprintf(name, sizeof(name), "%s/%s/", pmu, alias);
		snprintf(event, sizeof(event), "%s/%s/", pmu, terms);
		result = fn(data, name, event, none);
	}
	globfree(&files);
	return result;
}

int json_events(const char *file,
		int (*fn)(void *data, char *name, char *terms, char *description, char *pmu),
		void *data)
{
	struct walk walk = { .with_terms = fn, .data = data };
	struct rawpmu_model *theirs;
	int result = rawpmu_model_open(&theirs, NULL, file);

	if (result)
		return result;
	result = rawpmu_events_walk(theirs, RAWPMU_EVENT_IMPORTED, visit, &walk);
	rawpmu_model_close(theirs);
	return result;
}

static int take_first(void *arg, const struct rawpmu_event *event)
{
	struct loan *loan = arg;

	loan->name = rp_lower_case(strdup(event->name));
	loan->description = strdup(event->description);
	return 1;
}

static struct loan *lend(unsigned int code)
{
	struct loan *loan = loans;

	while (loan && loan->code != code)
		loan = loan->next;
	if (loan)
		return loan;
	loan = calloc(1, sizeof(*loan));
	if (!loan)
		return NULL;
	/* A threshold that no name has still leaves an event to name. */
	if (rawpmu_decode(model, code, NULL, take_first, loan) < 0 && code > CODE_AND_MASK)
		rawpmu_decode(model, code & CODE_AND_MASK, NULL, take_first, loan);
	if (!loan->name || !loan->description) {
		free_loan(loan);
		return NULL;
	}
	loan->code = code;
	loan->next = loans;
	return loans = loan;
}

int rmap_event(unsigned int code, char **name, char **description)
{
	const struct loan *loan;

	pthread_mutex_lock(&loans_lock);
	loan = lend(code);
	pthread_mutex_unlock(&loans_lock);
	if (!loan)
		return -1;
	*name = loan->name;
	if (description)
		*description = loan->description;
	return 0;
}
