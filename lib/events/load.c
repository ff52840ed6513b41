// SPDX-License-Identifier: MIT
/* Finds the tables for a model's sides: in the stores, in one given file, or in jevents' cache. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "events/import/file.h"
#include "events/model.h"
#include "util/macros.h"
#include "util/system.h"

static struct rp_table *new_table(struct rp_side *side)
{
	/* The array doubles whenever it holds a power of two. */
	if (!(side->nr_tables & (side->nr_tables - 1))) {
		struct rp_table *tables = reallocarray(side->tables, side->nr_tables * 2 + 1,
						       sizeof(*tables));

		if (!tables)
			return NULL;
		side->tables = tables;
	}
	return &side->tables[side->nr_tables++];
}

/* Rank decides, and then the order of adding. The core's tables pass those that they cannot hide. */
static bool goes_before(const struct rp_table *table, const struct rp_table *other)
{
	return table->rank < other->rank ||
	       (table->rank == other->rank && table->contents & RP_HAS_CORE &&
		!(table->contents & other->contents));
}

static int add_table(struct rp_side *side, const struct rp_table *table)
{
	struct rp_table *at = new_table(side);

	if (!at)
		return rp_no_memory();
	for (; at > side->tables && goes_before(table, &at[-1]); at--)
		at[0] = at[-1];
	*at = *table;
	return 0;
}

static int add_from_store(struct rp_side *side, const struct rp_core *core,
			  const struct rp_store *store)
{
	const struct rp_rule *end = store->rules + store->header->nr_rules, *added = NULL;
	uint32_t number = rp_core_number(core);

	for (const struct rp_rule *rule = store->rules; rule < end; rule++) {
		struct rp_table table;

		if (number - rule->first > rule->last - rule->first ||
		    (added && added->table == rule->table) || !rp_rule_covers(rule, core))
			continue;
		added = rule;
		rp_store_table(store, rule->table, &table);
		if (add_table(side, &table))
			return -ENOMEM;
	}
	return 0;
}

static int add_from_stores(const struct rawpmu_model *model, struct rp_side *side,
			   const struct rp_core *core)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < model->nr_stores; i++)
		if (model->stores[i].header)
			err = add_from_store(side, core, &model->stores[i]);
	return err;
}

static int add_from_file(struct rawpmu_model *model, struct rp_side *side, const char *path)
{
	struct rp_table parsed;
	int err = rp_table_from_file(&parsed, path, side->core.vendor);

	if (err)
		return err;
	model->parsed[model->nr_parsed++] = (void *)parsed.header;
	return add_table(side, &parsed);
}

static bool find_jevents_cache(char folder[PATH_MAX])
{
	const char *cache = secure_getenv("JEVENTS_CACHEDIR") ?: secure_getenv("XDG_CACHE_HOME");
	const char *home = secure_getenv("HOME");

	folder[0] = '\0';
	if (cache)
		return rp_append(folder, PATH_MAX, "%s/pmu-events", cache);
	if (!rp_sudo_home(folder) && !(home && rp_append(folder, PATH_MAX, "%s", home)))
		return false;
	return rp_append(folder, PATH_MAX, "/.cache/pmu-events");
}

/* Its files are named after the CPU's id, with or without the stepping. */
static int add_from_jevents(struct rawpmu_model *model, struct rp_side *side)
{
	static const char *const cores[RP_ROLES] = { "core", "hybridcore-Core", "hybridcore-Atom",
						     "hybridcore-LowPower_Atom" };
	const char *kinds[] = { cores[rp_core_role(&side->core)], "uncore" };
	char folder[PATH_MAX], path[PATH_MAX + 80];
	int err = 0;

	if (side->core.vendor == RP_VENDOR_ARM || !find_jevents_cache(folder))
		return 0;
	for (size_t i = 0; !err && i < ARRAY_SIZE(kinds); i++) {
		snprintf(path, sizeof(path), "%s/%s-%s.json", folder, side->id, kinds[i]);
		if (access(path, F_OK))
			snprintf(path, sizeof(path), "%s/%.*s-%s.json", folder,
				 (int)(strrchr(side->id, '-') - side->id), side->id, kinds[i]);
		if (!access(path, F_OK))
			err = add_from_file(model, side, path);
	}
	return err;
}

bool rp_side_has(const struct rp_side *side, uint32_t contents)
{
	for (unsigned int i = 0; i < side->nr_tables; i++)
		if (side->tables[i].contents & contents)
			return true;
	return false;
}

static int load_side(struct rawpmu_model *model, struct rp_side *side)
{
	struct rp_core architecture;
	int err;

	if (model->file)
		return add_from_file(model, side, model->file);
	err = add_from_stores(model, side, &side->core);
	if (err || rp_side_has(side, RP_HAS_CORE))
		return err;
	if (side->core.vendor != RP_VENDOR_ARM || side->cpu)
		return add_from_jevents(model, side);
	rp_core_from_number(&architecture, RP_VENDOR_ARM, RP_ARM_NUMBER(RP_ARM_ARCHITECTURE(8)));
	return add_from_stores(model, side, &architecture);
}

static int load(struct rawpmu_model *model)
{
	int err = model->file ? 0 : rp_stores_open(model->stores, &model->nr_stores);

	for (unsigned int i = 0; !err && i < model->nr_sides; i++)
		err = load_side(model, &model->sides[i]);
	return err;
}

static int load_once(struct rawpmu_model *model)
{
	int err;

	if (model->loaded)
		return model->error ? rp_fail(-model->error, "%s", model->message) : 0;
	err = load(model);
	/* These say nothing of the files, so the next call may fare better. */
	if (rp_is_shortage(-err)) {
		rp_model_unload(model);
		return rp_fail_shortage(-err);
	}
	if (err)
		snprintf(model->message, sizeof(model->message), "%s", rawpmu_last_error());
	model->error = err;
	model->loaded = true;
	return err;
}

int rp_model_load_now(struct rawpmu_model *model)
{
	RP_DEFER_CANCELLATION;
	int err;

	pthread_mutex_lock(&model->lock);
	err = load_once(model);
	pthread_mutex_unlock(&model->lock);
	return err;
}

void rp_model_unload(struct rawpmu_model *model)
{
	for (struct rp_side *side = model->sides; side < model->sides + model->nr_sides; side++) {
		free(side->tables);
		side->tables = NULL;
		side->nr_tables = 0;
	}
	while (model->nr_stores)
		rp_store_close(&model->stores[--model->nr_stores]);
	while (model->nr_parsed)
		free(model->parsed[--model->nr_parsed]);
}

int rp_side_find(const struct rp_side *side, struct rp_text name, uint32_t kind, struct rp_hit *hit)
{
	struct rp_probe probe = { name, rp_name_hash(name), kind, side->role };
	struct rp_table *table = side->tables;
	const struct rp_record *record = NULL;

	hit->record = NULL;
	for (unsigned int left = side->nr_tables; left; left--, table++) {
		if (!(table->contents & kind))
			continue;
		if (rp_table_check(table, RP_PART_INDEX))
			return -EBADMSG;
		record = rp_table_next(table, &probe);
		if (record)
			break;
	}
	*hit = (struct rp_hit){ table, record };
	return 0;
}
