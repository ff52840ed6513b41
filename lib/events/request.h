/* SPDX-License-Identifier: MIT */
/* One event's text on its way through the sources of names. */
#ifndef RP_EVENTS_REQUEST_H
#define RP_EVENTS_REQUEST_H

#include "events/terms.h"

#define RP_EVENT_MAX 1024

struct rp_request {
	const struct rawpmu_model *model;
	rawpmu_event_fn *fn;
	void *arg;

	struct rp_text text; /* all of it */
	const char *mark; /* its first punctuation other than a dot, or its end */
	struct rp_text name;
	struct rp_text terms; /* between slashes; they may hold @name */
	struct rp_text modifiers;
	const char *pmu; /* before the slashes, if it is not a core's */
	struct rp_text pfm_pmu; /* before "::" */
	bool pfm; /* it is in libpfm4's syntax */
	unsigned int sides; /* a bit for each that may count it */

	bool found; /* so the search is over, even if it failed */
	bool lacking; /* the name is known, but not on these cores */
};

#define for_each_side(side, request)                                                  \
	for (const struct rp_side *(side) = (request)->model->sides;                  \
	     (side) < (request)->model->sides + (request)->model->nr_sides; (side)++) \
		if ((request)->sides >> ((side) - (request)->model->sides) & 1)

/* Applies the request's terms and modifiers, and hands the event to its callback. */
int rp_deliver(struct rp_request *request, struct rp_encoding *enc);

/* Each looks the request's name up in one place, and sets @found if it is there. */
int rp_find_uncore(struct rp_request *request);
int rp_find_alias(struct rp_request *request);
int rp_find_tracepoint(struct rp_request *request);
int rp_find_in_libpfm(struct rp_request *request);

/* These handle a whole request: "PMU/terms/" off the core, and "mem:ADDRESS". */
int rp_encode_on_pmu(struct rp_request *request);
int rp_encode_breakpoint(struct rp_request *request);

/* Starts an event from a kernel alias. @given: the user's terms, for those that it leaves open. */
int rp_start_from_alias(struct rp_encoding *enc, const struct rp_side *side,
			const struct rp_pmu *pmu, const struct rp_alias *alias,
			struct rp_text given);

/* Explains why a name was not found. */
int rp_not_found(const struct rp_request *request);
int rp_masks_clash(const struct rp_request *request);

#endif
