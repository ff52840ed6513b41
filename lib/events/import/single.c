// SPDX-License-Identifier: MIT
/* Imports a file that no map names, and works out which CPU it is for. */
#include <stdlib.h>

#include "events/import/entry.h"
#include "events/import/job.h"

static void add_rule(struct rp_buffer *rules, struct rp_rule rule)
{
	size_t count;
	struct rp_rule *earlier = (struct rp_rule *)rp_rules_in(rules, &count);

	if (count && earlier[count - 1].last + 1 == rule.first &&
	    earlier[count - 1].core == rule.core)
		earlier[count - 1].last = rule.last;
	else
		rp_buffer_add(rules, &rule, sizeof(rule));
}

/* Every model and stepping that has the same events as @core. */
static void add_family(struct rp_buffer *rules, const struct rp_core *core, uint32_t side)
{
	const struct rp_cpu *cpu = rp_cpu_of(core);

	if (core->vendor == RP_VENDOR_ARM) {
		add_rule(rules, rp_arm_rule(rp_arm_cpuid(core)));
		return;
	}
	for (uint32_t model = 0; model <= 0xff; model++) {
		if (cpu ? !rp_ranges_hold(cpu->list, model) : model != core->model)
			continue;
		for (uint32_t stepping = 0; stepping <= 0xf; stepping++) {
			uint32_t number = RP_X86_NUMBER(core->family, model, stepping);

			if (!cpu || !cpu->steppings || rp_ranges_hold(cpu->steppings, stepping))
				add_rule(rules,
					 (struct rp_rule){ 0, core->vendor, number, number, side });
		}
	}
}

static void from_model(struct rp_buffer *rules, const struct rawpmu_model *model)
{
	const struct rp_core *core = &model->sides[0].core;

	if (core->vendor != RP_VENDOR_ARM)
		add_family(rules, core, model->nr_sides == 1 ? core->id : 0);
	for (unsigned int i = 0; core->vendor == RP_VENDOR_ARM && i < model->nr_sides; i++)
		add_family(rules, &model->sides[i].core, 0);
}

/* Arm's files tell their own core, or else the architecture that they list. */
static bool from_contents(struct rp_buffer *rules, struct json_object *root)
{
	struct json_object *product = rp_json_member(root, "product_configuration");
	struct rp_text architecture = rp_json_text(rp_json_member(root, "architecture"));
	uint64_t implementer, part;
	struct rp_core core;
	bool exact;

	if (rp_core_parse_id(&core, rp_json_text(rp_json_member(root, "cpuid")), &exact))
		add_family(rules, &core, 0);
	else if (rp_text_number(rp_json_text(rp_json_member(root, "cpuid")), 10, &part) &&
		 part >> 20 == 0)
		add_rule(rules, rp_arm_rule(part));
	else if (rp_text_number(rp_json_text(rp_json_member(product, "implementer")), 16,
				&implementer) &&
		 rp_text_number(rp_json_text(rp_json_member(product, "part_num")), 16, &part))
		add_rule(rules, rp_arm_rule((implementer & 0xff) << 12 | (part & 0xfff)));
	else if (rp_text_starts(architecture, "armv") && architecture.length > 4 &&
		 strchr("789", architecture.at[4]))
		add_rule(rules, rp_arm_rule(RP_ARM_ARCHITECTURE(architecture.at[4] - '0')));
	return rules->size;
}

/* jevents' cache has names such as GenuineIntel-6-97-hybridcore-Atom.json. */
static bool from_id(struct rp_buffer *rules, const char *name)
{
	const char *kind = strstr(name, "-hybridcore-") ?: strrchr(name, '-');
	enum rp_role role = strstr(name, "-LowPower") ? RP_ROLE_LOW_POWER :
			    strstr(name, "-Atom")     ? RP_ROLE_ATOM :
			    strstr(name, "-Core")     ? RP_ROLE_CORE :
							RP_ROLE_ANY;
	const struct rp_cpu *cpu = NULL;
	struct rp_core core;
	bool exact;

	if (!kind || !rp_core_parse_id(&core, (struct rp_text){ name, kind - name }, &exact) ||
	    core.vendor == RP_VENDOR_ARM)
		return false;
	while (role && (cpu = rp_cpu_next_like(cpu, &core))) {
		core.id = cpu->core;
		if (rp_core_role(&core) == role)
			break;
	}
	if (role && !cpu)
		core.id = (role == RP_ROLE_CORE ? RP_INTEL_CORE : RP_INTEL_ATOM) << 24;
	add_family(rules, &core, core.id);
	return true;
}

/* Intel's files are called CPU_KIND.json or CPU_DESIGN_core.json, and Linux's folders CPU. */
static bool from_name(struct rp_buffer *rules, struct rp_text name)
{
	struct rp_text stem = rp_text_take(&name, '.'), rest = stem,
		       first = rp_text_take(&rest, '_');
	const struct rp_cpu *cpu = rp_cpu_next_named(NULL, first), *side = cpu;
	struct rp_core core;

	/* libpfm4's short names are too like ordinary words. */
	if (!cpu || (cpu->pfm && rp_text_is(first, cpu->pfm)))
		return false;
	while (side && !(side->design && rp_text_starts(rest, side->design)))
		side = rp_cpu_next_named(side, first);
	rp_cpu_example(side ?: cpu, &core);
	core.id = side ? side->core : core.id;
	add_family(rules, &core, side ? side->core : 0);
	return true;
}

static bool identify(struct rp_buffer *rules, struct json_object *root, const char *path)
{
	const char *name = rp_last_part(path), *folder = name - (name > path);

	while (folder > path && folder[-1] != '/')
		folder--;
	return from_contents(rules, root) || from_id(rules, name) ||
	       from_name(rules, rp_text(name)) ||
	       (name > path && from_name(rules, (struct rp_text){ folder, name - 1 - folder }));
}

static bool is_vendors(struct json_object *root)
{
	return rp_json_member(root, "Header") || rp_json_member(root, "cpuid") ||
	       rp_json_member(root, "architecture") ||
	       rp_json_member(root, "product_configuration");
}

static bool is_published_by_intel(struct json_object *root)
{
	struct json_object *header = rp_json_member(root, "Header");

	return strstr(json_object_get_string(rp_json_member(header, "Copyright")) ?: "", "Intel");
}

static int add(struct rp_job *job, struct rp_event_file *file, struct rp_buffer *rules, bool chosen)
{
	const struct rawpmu_model *model = job->options.model;
	char name[PATH_MAX], whole[PATH_MAX], cpu[48];
	const char *path = realpath(file->path, whole) ?: file->path;
	bool known = !(chosen && model) && identify(rules, file->root, path);
	const struct rp_rule *list;
	size_t count, before = rp_job_size(job);
	struct rp_core core;
	int err;

	if (!known) {
		const struct rawpmu_model *taken = model;

		err = rp_model_or_this(&taken);
		if (err)
			return err;
		from_model(rules, taken);
	}
	list = rp_rules_in(rules, &count);
	if (rules->failed || !count)
		return rp_no_memory();
	if (!rp_job_wants(job, list, count))
		return 0;
	rp_core_from_number(&core, list->vendor, list->first);
	rp_core_name(&core, cpu, sizeof(cpu));
	err = rp_join(name, cpu, rp_last_part(path));
	/* Two files of the user's own may well have one name. */
	file->name = known ? name : path;
	file->vendor = list->vendor;
	if (!err)
		err = rp_job_add(job, file, is_vendors(file->root) ? RP_RANK_VENDOR : RP_RANK_OTHER,
				 list, count);
	file->name = NULL;
	if (err || known || model || rp_job_size(job) == before)
		return err;
	if (is_published_by_intel(file->root))
		return rp_fail(
			EINVAL,
			"%s does not tell which CPU it is for; name that with --model, or import the folder that holds mapfile.csv",
			file->path);
	rp_job_note(
		job,
		"%s does not tell its CPU, so it is taken for this one, %s; --model names another",
		file->path, cpu);
	return 0;
}

int rp_import_file(struct rp_job *job, const char *path, bool chosen)
{
	struct rp_event_file file = { path };
	struct rp_buffer rules = { 0 };
	int err = rp_job_json(job, path, &file.root) ?: add(job, &file, &rules, chosen);

	json_object_put(file.root);
	free(rules.data);
	return err;
}
