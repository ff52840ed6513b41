// SPDX-License-Identifier: MIT
/* Opens a set: chooses a back end for each of its events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "count/handle.h"
#include "count/part.h"
#include "count/read.h"

/* The best explanation so far of why no back end will do. */
struct failure {
	int err;
	char text[RP_ERROR_MAX];
};

static bool is_on_core(const struct rp_member *member)
{
	return member->wish->kind == RP_ON_CORE;
}

static bool is_off_core(const struct rp_member *member)
{
	return member->wish->kind == RP_OFF_CORE;
}

static bool suits_usage(const struct rp_member *member)
{
	return rp_usage_offers(member->set, member->wish);
}

/* The further a back end got, the more its failure says. */
static int progress(int err)
{
	static const int stages[] = { 0, -ENODEV, -EACCES, -EBUSY };
	int stage = 0;

	while (stage < 4 && stages[stage] != err)
		stage++;
	return stage;
}

static void note_failure(struct failure *failure, int err)
{
	const char *text = rawpmu_last_error();

	if (progress(failure->err) <= progress(-EACCES) && progress(err) <= progress(-EACCES)) {
		/* Either cure would do. */
		if (failure->err && !strstr(failure->text, text))
			rp_set_error("%s. Or: %s", failure->text, text);
		else if (failure->err)
			return;
	} else if (progress(err) <= progress(failure->err)) {
		return;
	}
	if (progress(err) > progress(failure->err))
		failure->err = err;
	snprintf(failure->text, sizeof(failure->text), "%s", rawpmu_last_error());
}

static bool attempt(struct rawpmu_set *set, const struct rp_backend *backend, bool tolerant,
		    struct failure *failure)
{
	const char *forced = set->options.backend;
	int err;

	if (forced && strcmp(forced, backend->name) != 0)
		return false;
	err = rp_part_open(&set->parts[RP_PART_ON_CORE], backend, tolerant, is_on_core);
	if (err)
		note_failure(failure, err);
	return !err;
}

/* perf locks nobody out, so it comes first unless the module would make reads cheaper. */
static bool perf_does_as_well(struct rawpmu_set *set, bool tolerant)
{
	struct rp_part *part = &set->parts[RP_PART_ON_CORE];
	struct failure unheard = { 0 };

	if (set->options.backend || (set->own && !rp_perf_offers_registers()) ||
	    !attempt(set, &rp_perf_backend, tolerant, &unheard))
		return false;
	if (!set->own || !part->nr_members || part->members[0]->sequence)
		return true;
	rp_part_close(part, false);
	return false;
}

static int open_hardware(struct rawpmu_set *set, bool tolerant)
{
	struct failure failure = { 0 };

	if (perf_does_as_well(set, tolerant) ||
	    attempt(set, &rp_direct_backend, tolerant, &failure) ||
	    attempt(set, &rp_perf_backend, tolerant, &failure))
		return 0;
	return rp_fail(-failure.err, "%s", failure.text);
}

/* Passes the part's failure on to each event that it would have counted. */
static int give_up(struct rawpmu_set *set, int err, bool (*wanted)(const struct rp_member *member))
{
	if (!rp_is_tolerable(err))
		return err;
	for (struct rp_member *member = set->members; member < set->members + set->size; member++)
		if (wanted(member) && (member->error != -EOPNOTSUPP || err != -EOPNOTSUPP) &&
		    rp_member_give_up(member, err))
			return -ENOMEM;
	return 0;
}

static int open_software(struct rawpmu_set *set)
{
	int err = rp_part_open(&set->parts[RP_PART_OFF_CORE], &rp_perf_backend, true, is_off_core);

	for (size_t i = 0; rp_is_tolerable(err) && i < set->size; i++)
		if (is_off_core(&set->members[i]) && !set->members[i].reason &&
		    rp_member_give_up(&set->members[i], err))
			return -ENOMEM;
	if (err && !rp_is_tolerable(err))
		return err;
	return rp_part_open(&set->parts[RP_PART_USAGE], &rp_usage_backend, false, suits_usage);
}

static int open_parts(struct rawpmu_set *set)
{
	bool tolerant = rp_set_has(set, RAWPMU_TOLERANT), has_registers = false;
	int err = open_hardware(set, false);

	if (tolerant && rp_is_tolerable(err))
		err = open_hardware(set, true);
	if (tolerant && err)
		err = give_up(set, err, is_on_core);
	if (!err)
		err = open_software(set);
	if (err)
		return err;

	for (struct rp_member *member = set->members; member < set->members + set->size; member++) {
		if (!member->part && !tolerant)
			return rp_fail(-member->error, "%s", member->reason);
		if (member->part) {
			free(member->reason);
			member->reason = NULL;
		}
		has_registers |= member->sequence != NULL;
		member->wish = NULL;
	}
	rp_choose_reader(set);
	return has_registers ? rp_owner_claim(set) : 0;
}

static int copy_plan(struct rawpmu_set *set, const struct rawpmu_plan *plan)
{
	const struct rp_target self = { .id = gettid() };

	set->options = plan->options;
	set->on_cpus = plan->on_cpus;
	set->own = !plan->nr_targets && !rp_set_has(set, RAWPMU_INHERIT | RAWPMU_FROM_EXEC);
	if (set->on_cpus)
		set->options.flags &= ~(RAWPMU_INHERIT | RAWPMU_FROM_EXEC);
	set->started = rp_set_has(set, RAWPMU_FROM_EXEC);
	for (int i = 0; i < RP_PARTS; i++)
		set->parts[i].set = set;

	set->nr_targets = plan->nr_targets ? plan->nr_targets : 1;
	set->targets = calloc(set->nr_targets, sizeof(self));
	if (!set->targets)
		return rp_no_memory();
	memcpy(set->targets, plan->nr_targets ? plan->targets : &self,
	       set->nr_targets * sizeof(self));

	for (; set->size < plan->nr_wishes; set->size++) {
		set->members[set->size] = (struct rp_member){
			.set = set,
			.wish = &plan->wishes[set->size],
			.name = strdup(plan->wishes[set->size].name),
			.unit = "",
			.mode = RAWPMU_USER,
			.group = RP_NO_GROUP,
		};
		if (!set->members[set->size].name)
			return rp_no_memory();
	}
	return rp_plain_handles_new(set);
}

void rawpmu_close(struct rawpmu_set *set)
{
	if (!set)
		return;
	rp_owner_release(set);
	if (set->plain) {
		for (int i = RP_PARTS - 1; i >= 0; i--)
			rp_part_close(&set->parts[i], rp_set_is_forked(set));
		rp_plain_handles_free(set);
	}
	for (size_t i = 0; i < set->size; i++) {
		free(set->members[i].name);
		free(set->members[i].reason);
	}
	free(set->targets);
	free(set);
}

static int close_if_failed(struct rawpmu_set **set, int err)
{
	if (err) {
		rawpmu_close(*set);
		*set = NULL;
	}
	return err;
}

int rawpmu_plan_open(const struct rawpmu_plan *plan, struct rawpmu_set **set)
{
	int err;

	*set = NULL;
	if (!plan->nr_wishes)
		return rp_fail(EINVAL, "there are no events; name one, such as cycles");
	*set = calloc(1, sizeof(**set) + plan->nr_wishes * sizeof(struct rp_member));
	if (!*set)
		return rp_no_memory();
	err = copy_plan(*set, plan);
	return close_if_failed(set, err ? err : open_parts(*set));
}

int rawpmu_plan_start(const struct rawpmu_plan *plan, struct rawpmu_set **set)
{
	int err = rawpmu_plan_open(plan, set);

	return err ? err : close_if_failed(set, rawpmu_start(*set));
}

int rawpmu_open(struct rawpmu_set **set, const char *events, const struct rawpmu_options *options)
{
	struct rawpmu_plan *plan;
	int err;

	*set = NULL;
	err = rawpmu_plan_new(&plan, options);
	if (!err)
		err = rawpmu_plan_add(plan, events, RAWPMU_APPEND);
	if (!err)
		err = rawpmu_plan_open(plan, set);
	rawpmu_plan_free(plan);
	return err;
}
