// SPDX-License-Identifier: MIT
/* Tells what the stores hold. */
#include "events/import/job.h"

static void name_cpus(const struct rp_rule *rules, size_t nr_rules, char *text, size_t size)
{
	for (const struct rp_rule *rule = rules; rule < rules + nr_rules; rule++) {
		char name[52] = ",";
		struct rp_core core;

		rp_core_from_number(&core, rule->vendor, rule->first);
		core.id = rule->core ?: core.id;
		if (rule->last == UINT32_MAX)
			rp_append(name, sizeof(name), "any");
		else
			rp_core_name(&core, name + 1, sizeof(name) - 2);
		rp_append(name, sizeof(name), ",");
		if (!strstr(text, name) && strlen(text) + strlen(name) < size)
			rp_append(text, size, "%s", name + 1);
	}
	text[strlen(text) - 1] = '\0';
}

int rp_table_describe(const struct rp_table *table, const struct rp_rule *rules, size_t nr_rules,
		      const char *store, rawpmu_table_fn *fn, void *arg)
{
	char cpus[512] = ",";
	struct rawpmu_table summary = { .cpus = cpus + 1, .store = store };
	uint32_t text = 0;

	summary.name = rp_table_text(table, &text);
	summary.version = rp_table_text(table, &text);
	name_cpus(rules, nr_rules, cpus, sizeof(cpus));
	for (uint32_t i = 0; i < table->header->nr_records; i++) {
		uint32_t kind = rp_table_records(table)[i].flags &
				(RP_RECORD_KINDS | RP_RECORD_NICKNAME);

		summary.core_events += kind == RP_RECORD_CORE;
		summary.uncore_events += kind == RP_RECORD_UNCORE;
		summary.metrics += kind == RP_RECORD_METRIC;
	}
	return fn(arg, &summary);
}

int rawpmu_events_tables(rawpmu_table_fn *fn, void *arg)
{
	struct rp_store stores[RP_MAX_STORES];
	unsigned int count;
	int ret = rp_stores_open(stores, &count);

	for (struct rp_store *store = stores; store < stores + count; store++) {
		for (uint32_t i = 0, rule = 0;
		     !ret && store->header && i < store->header->nr_tables; i++) {
			const struct rp_rule *rules;
			size_t nr_rules = rp_store_rules(store, i, &rule, &rules);
			struct rp_table table;

			rp_store_table(store, i, &table);
			ret = rp_table_check(&table, RP_PART_ALL);
			if (!ret)
				ret = rp_table_describe(&table, rules, nr_rules, store->path, fn,
							arg);
		}
		rp_store_close(store);
	}
	return ret;
}
