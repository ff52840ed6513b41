// SPDX-License-Identifier: MIT
/* What to say of a name that was not found: the nearest names, or the CPUs that have it. */
#include <stdio.h>

#include "events/request.h"

#define SUGGESTIONS 3
#define OWNERS 4
#define NAME_SIZE 128
#define MAX_DISTANCE 4

struct suggestions {
	struct rp_text name;
	unsigned int limit;
	unsigned int count;
	struct {
		unsigned int distance;
		char name[NAME_SIZE];
	} best[SUGGESTIONS + 1];
};

static unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

static bool alike(char a, char b)
{
	return rp_folded[(uint8_t)a] == rp_folded[(uint8_t)b];
}

/* Edits, where a swap of neighbours is one. Gives up beyond @limit. */
static unsigned int distance(struct rp_text a, struct rp_text b, unsigned int limit)
{
	uint8_t rows[3][NAME_SIZE + 1];

	if (a.length > b.length + limit || b.length > a.length + limit)
		return limit + 1;
	for (size_t j = 0; j <= b.length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a.length; i++) {
		uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];
		unsigned int best = row[0] = i;

		for (size_t j = 1; j <= b.length; j++) {
			unsigned int cost = least(above[j - 1] + !alike(a.at[i - 1], b.at[j - 1]),
						  least(above[j], row[j - 1]) + 1);

			if (i > 1 && j > 1 && alike(a.at[i - 1], b.at[j - 2]) &&
			    alike(a.at[i - 2], b.at[j - 1]))
				cost = least(cost, older[j - 2] + 1);
			row[j] = cost;
			best = least(best, cost);
		}
		if (best > limit)
			return best;
	}
	return rows[a.length % 3][b.length];
}

static int consider(void *arg, const struct rawpmu_event *event)
{
	struct suggestions *near = arg;
	struct rp_text name = rp_text(event->name);
	unsigned int cost, at = 0;

	if (name.length >= NAME_SIZE)
		return 0;
	cost = distance(near->name, name, near->limit);
	/* An event without its mask, or otherwise cut short, comes after the near misses. */
	if (cost > near->limit) {
		if (near->name.length < 4 || name.length < near->name.length ||
		    distance(near->name, (struct rp_text){ name.at, near->name.length }, 0))
			return 0;
		cost = near->limit + name.length;
	}
	for (unsigned int i = 0; i < near->count; i++) {
		if (rp_text_is(name, near->best[i].name))
			return 0;
		at += near->best[i].distance <= cost;
	}
	memmove(&near->best[at + 1], &near->best[at], (near->count - at) * sizeof(*near->best));
	near->best[at].distance = cost;
	memcpy(near->best[at].name, name.at, name.length + 1);
	near->count = least(near->count + 1, SUGGESTIONS);
	return 0;
}

static void suggest(const struct rp_request *request, char *text, size_t size)
{
	struct suggestions near = { request->name,
				    least(1 + request->name.length / 5, MAX_DISTANCE) };

	if (near.name.length >= NAME_SIZE)
		return;
	rawpmu_events_walk(request->model, RAWPMU_EVENT_SOURCES, consider, &near);
	for (unsigned int i = 0; i < near.count; i++)
		rp_append(text, size, "%s%s%s",
			  !i		     ? "did you mean " :
			  i + 1 < near.count ? ", " :
					       " or ",
			  near.best[i].name, i + 1 < near.count ? "" : "?");
}

struct owners {
	char text[OWNERS * 50];
	char seen[4096]; /* each name between commas */
	unsigned int count;
};

static void add_owner(struct owners *owners, const char *name)
{
	char key[56];

	snprintf(key, sizeof(key), ",%s,", name);
	if (strstr(owners->seen, key) || !rp_append(owners->seen, sizeof(owners->seen), "%s", key))
		return;
	if (owners->count++ < OWNERS)
		rp_append(owners->text, sizeof(owners->text), "%s%s", *owners->text ? ", " : "",
			  name);
}

static bool table_has(const struct rp_store *store, uint32_t index, struct rp_text name)
{
	struct rp_probe probe = { name, rp_name_hash(name), RP_RECORD_CORE | RP_RECORD_UNCORE };
	const struct rp_record *record;
	struct rp_table table;

	rp_store_table(store, index, &table);
	if (rp_table_check(&table, RP_PART_INDEX))
		return false;
	record = rp_table_next(&table, &probe);
	return record && !record->compat;
}

static void find_stored_owners(const struct rp_store *store, const struct rp_request *request,
			       struct owners *owners)
{
	bool has = false;

	for (uint32_t i = 0; store->header && i < store->header->nr_rules; i++) {
		const struct rp_rule *rule = &store->rules[i];
		struct rp_core core;
		char name[48];

		if (!i || rule->table != rule[-1].table)
			has = table_has(store, rule->table, request->name);
		/* A hybrid's file from Linux is for the whole CPU, and holds both sides. */
		if (!has || (!rule->core && rp_rule_covers(rule, &request->model->sides[0].core)))
			continue;
		rp_core_from_number(&core, rule->vendor, rule->first);
		core.id = rule->core ?: core.id;
		rp_core_name(&core, name, sizeof(name));
		add_owner(owners, name);
	}
}

static void find_owners(const struct rp_request *request, struct owners *owners)
{
	static const char *const makers[] = {
		[RP_VENDOR_INTEL] = "Intel's cores",
		[RP_VENDOR_AMD] = "AMD's cores",
		[RP_VENDOR_ARM] = "Arm's cores",
	};

	for (unsigned int i = 0; i < request->model->nr_stores; i++)
		find_stored_owners(&request->model->stores[i], request, owners);
	for (enum rp_vendor vendor = RP_VENDOR_INTEL; !owners->count && vendor <= RP_VENDOR_ARM;
	     vendor++) {
		struct rp_side side = { .core.vendor = vendor };

		if (vendor != request->model->sides[0].core.vendor &&
		    rp_builtin_named(&side, request->name, NULL))
			add_owner(owners, makers[vendor]);
	}
	if (owners->count > OWNERS)
		rp_append(owners->text, sizeof(owners->text), " and %u more",
			  owners->count - OWNERS);
}

static void say_where(const struct rp_side *side, char *text, size_t size)
{
	const struct rawpmu_model *model = side->model;

	rp_append(text, size, "%sno events are imported for %s in", *text ? " Besides, " : "",
		  side->id);
	for (unsigned int i = 0; i < model->nr_stores; i++)
		rp_append(text, size, "%s %s", i ? " or" : "", model->stores[i].path);
	rp_append(text, size, ": run 'rawpmu events update' or 'rawpmu events import DIR'");
}

/* "cycles:x" is a known name with a bad modifier, and should be told so. */
static int check_modifiers(const struct rp_request *request)
{
	const char *colon = memrchr(request->name.at, ':', request->name.length);
	struct rp_text name = { request->name.at, colon ? colon - request->name.at : 0 };
	struct rp_encoding enc;
	struct rp_hit hit = { 0 };
	bool known = false;
	uint64_t code;

	if (!name.length)
		return 0;
	for_each_side(side, request)
		known |= (!rp_side_find(side, name, RP_RECORD_CORE, &hit) && hit.record) ||
			 rp_builtin_named(side, name, NULL);
	if (!known && !rp_generic_named(name) &&
	    !(name.at[0] == 'r' && rp_text_number(rp_text_from(name, 1), 16, &code)))
		return 0;
	if (name.length + 1 == request->name.length)
		return rp_fail(EINVAL, "%.*s: no modifier follows the colon; remove it",
			       RP_PRINT(request->name));
	rp_start_on_core(&enc, request->model->sides, 0);
	if (!rp_apply_modifiers(&enc, rp_text_from(request->name, name.length + 1), false))
		return 0;
	return rp_fail(EINVAL, "%.*s: %s", RP_PRINT(request->name), rawpmu_last_error());
}

int rp_not_found(const struct rp_request *request)
{
	const struct rp_side *side =
		&request->model->sides[request->sides ? __builtin_ctz(request->sides) : 0];
	struct rp_text name = { request->name.at, least(request->name.length, 200) };
	struct owners owners = { .count = 0 };
	char cure[RP_ERROR_MAX] = "";
	int err;

	if (rp_generic_named(name))
		return rp_fail(EOPNOTSUPP,
			       "%s has no event for %.*s; 'rawpmu list' shows what it counts",
			       side->name, RP_PRINT(name));
	if (rp_text_starts(name, "topdown-") || rp_text_starts(name, "perf_metrics."))
		return rp_fail(
			EOPNOTSUPP,
			"%.*s is not a counter on %s: where it exists, it is a share that the kernel works out; count TOPDOWN.SLOTS with UOPS_RETIRED.SLOTS or the like",
			RP_PRINT(name), side->name);
	err = rp_model_load(request->model) ?: check_modifiers(request);
	if (err)
		return err;
	find_owners(request, &owners);
	suggest(request, cure, sizeof(cure));
	if (!rp_side_has(side, RP_HAS_CORE) && !request->model->file && !request->lacking)
		say_where(side, cure, sizeof(cure));
	if (!*cure)
		rp_append(cure, sizeof(cure), "'rawpmu list' shows what it counts");
	if (owners.count)
		return rp_fail(EOPNOTSUPP, "%s has no event '%.*s', which belongs to %s; %s",
			       side->name, RP_PRINT(name), owners.text, cure);
	return rp_fail(request->lacking ? EOPNOTSUPP : ENOENT, "%s has no event '%.*s'; %s",
		       request->pmu ?: side->name, RP_PRINT(name), cure);
}

int rp_masks_clash(const struct rp_request *request)
{
	return rp_fail(
		EINVAL,
		"%.*s: these masks cannot be combined; count them apart, or if one is meant as a modifier, give it a value, as in e=1",
		RP_PRINT(request->name));
}
