// SPDX-License-Identifier: MIT
/* Imports a folder by its map. */
#include <stdlib.h>

#include "events/import/entry.h"
#include "events/import/job.h"
#include "events/import/map.h"

struct tree {
	struct rp_job *job;
	const char *folder;
	const char *part;
	/* By a row's path: its first table, and the one after its last. */
	struct json_object *loaded;
	struct json_object *standard;
	bool arm;

	/* The folder being read. */
	const char *below;
	const char *version;
	enum rp_vendor vendor;
	const struct rp_rule *rule; /* for its files, where no row will give them any */
};

static bool is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !length ||
	       (!strncmp(path, folder, length) && (!path[length] || path[length] == '/'));
}

static int add_file(struct tree *tree, const char *path, const char *below, enum rp_rank rank)
{
	char name[PATH_MAX];
	struct rp_event_file file = {
		path, name, tree->version, NULL, tree->standard, tree->vendor
	};
	int err;

	if (!is_within(below, tree->part))
		return 0;
	err = rp_join(name, rank == RP_RANK_VENDOR ? "intel" : "linux", below);
	err = err ?: rp_job_json(tree->job, path, &file.root);
	err = err ?: rp_job_add(tree->job, &file, rank, tree->rule, !!tree->rule);
	json_object_put(file.root);
	return err;
}

static int add_topic(void *arg, const char *path, const char *name)
{
	struct tree *tree = arg;
	char below[PATH_MAX];

	return rp_join(below, tree->below, name) ?: add_file(tree, path, below, RP_RANK_OTHER);
}

/* The files beside an arm64 map hold the entries that the others refer to. */
static int add_standard(void *arg, const char *path, const char *name)
{
	struct rp_rule rule = rp_arm_rule(RP_ARM_ARCHITECTURE(8));
	struct tree *tree = arg;
	char table[PATH_MAX];
	struct rp_event_file file = { path, table, .vendor = RP_VENDOR_ARM };
	int err = rp_join(table, "linux/arm64", name) ?: rp_job_json(tree->job, path, &file.root);

	for (size_t i = 0; json_object_is_type(file.root, json_type_array) &&
			   i < json_object_array_length(file.root);
	     i++)
		rp_add_standard(tree->standard, json_object_array_get_idx(file.root, i));
	if (!err && is_within(name, tree->part) && rp_job_wants(tree->job, &rule, 1))
		err = rp_job_add(tree->job, &file, RP_RANK_OTHER, &rule, 1);
	json_object_put(file.root);
	return err;
}

static int need_standard(struct tree *tree)
{
	int err;

	if (tree->standard)
		return 0;
	tree->standard = json_object_new_object();
	if (!tree->standard)
		return rp_no_memory();
	err = rp_job_each_json(tree->job, tree->folder, add_standard, tree);
	return err == -ENOENT ? 0 : err;
}

static int load_row(void *arg, const struct rp_map_row *row)
{
	struct tree *tree = arg;
	struct rp_job *job = tree->job;
	char path[PATH_MAX];
	size_t first;
	int err;

	tree->arm |= row->rules->vendor == RP_VENDOR_ARM;
	if (json_object_object_get_ex(tree->loaded, row->path, NULL) ||
	    !rp_job_wants(job, row->rules, row->nr_rules) ||
	    (!is_within(row->path, tree->part) && !is_within(tree->part, row->path)))
		return 0;
	err = (tree->arm ? need_standard(tree) : 0) ?: rp_join(path, tree->folder, row->path);
	if (err)
		return err;
	first = rp_job_size(job);
	tree->below = row->path;
	tree->version = row->version;
	tree->vendor = row->rules->vendor;
	err = row->folder ? rp_job_each_json(job, path, add_topic, tree) :
			    add_file(tree, path, row->path, RP_RANK_VENDOR);
	/* A copy may be partial, but a download for one CPU is no use without its core's events. */
	if (err == -ENOENT &&
	    !(job->options.fetch && job->options.model && row->core && !row->folder)) {
		job->missing++;
		err = 0;
	}
	if (!err &&
	    json_object_object_add(tree->loaded, row->path,
				   json_object_new_int64((int64_t)first << 32 | rp_job_size(job))))
		return rp_no_memory();
	return err == -ENOENT ? -EIO : err;
}

/* A file gets the rules of every row that names it, whichever CPU it was fetched for. */
static int apply_row(void *arg, const struct rp_map_row *row)
{
	struct tree *tree = arg;
	uint64_t span = json_object_get_int64(json_object_object_get(tree->loaded, row->path));
	size_t count;
	struct rp_pending *tables = rp_job_tables(tree->job, &count);

	for (size_t i = span >> 32; i < (uint32_t)span; i++)
		rp_buffer_add(&tables[i].rules, row->rules, row->nr_rules * sizeof(*row->rules));
	return 0;
}

/* MAKER/CHIP/sys is in no map: its events are for any CPU beside a PMU that fits them. */
static int add_chip(void *arg, const char *path, const char *name)
{
	static const struct rp_rule any = { 0, RP_VENDOR_ARM, 0, UINT32_MAX };
	struct tree *tree = arg;
	char folder[PATH_MAX];
	int err = rp_join(folder, path, "sys");

	if (err || !rp_job_wants(tree->job, &any, 1))
		return err;
	tree->below = folder + strlen(tree->folder);
	tree->below += *tree->below == '/';
	tree->version = NULL;
	tree->vendor = RP_VENDOR_ARM;
	tree->rule = &any;
	err = need_standard(tree) ?: rp_job_each_json(tree->job, folder, add_topic, tree);
	tree->below = NULL;
	return err == -ENOENT ? 0 : err;
}

static int add_maker(void *arg, const char *path, const char *name)
{
	return rp_each_folder(path, add_chip, arg);
}

int rp_import_map(struct rp_job *job, const char *folder, const char *part)
{
	struct tree tree = { job, folder, part };
	char path[PATH_MAX], *data;
	struct rp_text text;
	size_t size;
	int err = rp_join(path, folder, "mapfile.csv") ?: rp_job_read(job, path, &data, &size);

	if (err)
		return err;
	tree.loaded = json_object_new_object();
	err = tree.loaded ? rp_file_text(path, data, size, &text) : rp_no_memory();
	err = err ?: rp_map_parse(path, text, load_row, &tree);
	err = err ?: rp_map_parse(path, text, apply_row, &tree);
	if (!err && tree.arm && !job->options.fetch)
		err = rp_each_folder(folder, add_maker, &tree);
	json_object_put(tree.standard);
	json_object_put(tree.loaded);
	free(data);
	return err;
}
