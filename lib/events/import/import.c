// SPDX-License-Identifier: MIT
/* Finds what there is to import at a path or a URL. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sized.h"
#include "events/import/entry.h"
#include "events/import/job.h"
#include "util/macros.h"

#define MAP_DISTANCE 4 /* folders between a file and its map */
#define MAX_DEPTH 16

struct search {
	struct rp_job *job;
	struct json_object *visited; /* the folders' real paths, since links may make loops */
	unsigned int depth;
};

static bool exists(const char *folder, const char *name)
{
	char path[PATH_MAX];

	return !rp_join(path, folder, name) && !access(path, F_OK);
}

/* Part of a tree, down to one file, still takes its CPUs from the tree's map. */
static int import_by_map_above(struct rp_job *job, const char *path)
{
	char whole[PATH_MAX], folder[PATH_MAX];

	if (!realpath(path, whole))
		return 0;
	memcpy(folder, whole, sizeof(folder));
	for (int i = 0; i < MAP_DISTANCE && strrchr(folder, '/') > folder; i++) {
		*strrchr(folder, '/') = '\0';
		if (exists(folder, "mapfile.csv"))
			return rp_import_map(job, folder, whole + strlen(folder) + 1);
	}
	return 0;
}

static int import_found_file(void *arg, const char *path, const char *name)
{
	return rp_import_file(arg, path, false);
}

static int import_folder(void *arg, const char *folder, const char *name);

/* Linux's other architectures have maps too, with ids of their own. */
static int import_linux(struct search *search, const char *folder, bool *found)
{
	static const char *const places[] = { "x86", "arm64", "tools/perf/pmu-events/arch/x86",
					      "tools/perf/pmu-events/arch/arm64" };
	char path[PATH_MAX];
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(places); i++) {
		if (rp_join(path, folder, places[i]) || !exists(path, "mapfile.csv"))
			continue;
		*found = true;
		err = rp_import_map(search->job, path, "");
	}
	return err;
}

static int import_folder(void *arg, const char *folder, const char *name)
{
	struct search *search = arg;
	struct rp_job *job = search->job;
	size_t before = rp_job_size(job);
	char whole[PATH_MAX];
	bool linux_tree = false;
	int err;

	if (!realpath(folder, whole) || json_object_object_get_ex(search->visited, whole, NULL) ||
	    search->depth == MAX_DEPTH)
		return 0;
	json_object_object_add(search->visited, whole, NULL);
	/* jevents' cache has Intel's map, but not the folders that it names. */
	if (exists(folder, "mapfile.csv")) {
		err = rp_import_map(job, folder, "");
		if (err || rp_job_size(job) > before || job->options.model)
			return err;
		return rp_job_each_json(job, folder, import_found_file, job);
	}
	err = import_linux(search, folder, &linux_tree);
	if (err || linux_tree)
		return err;
	search->depth++;
	err = rp_job_each_json(job, folder, import_found_file, job);
	err = err ?: rp_each_folder(folder, import_folder, search);
	search->depth--;
	return err;
}

static int import_path(struct rp_job *job, const char *path)
{
	struct search search = { job };
	size_t before = rp_job_size(job);
	char folder[PATH_MAX] = "";
	struct stat status;
	int err = 0;

	if (stat(path, &status))
		return rp_fail(errno, "cannot open %s: %m", path);
	if (!S_ISDIR(status.st_mode) && rp_text_is(rp_text(rp_last_part(path)), "mapfile.csv")) {
		rp_append(folder, sizeof(folder), "%.*s.", (int)(rp_last_part(path) - path), path);
		return rp_import_map(job, folder, "");
	}
	if (S_ISDIR(status.st_mode) ? !exists(path, "mapfile.csv") : !job->options.model)
		err = import_by_map_above(job, path);
	if (err || rp_job_size(job) > before)
		return err;
	if (!S_ISDIR(status.st_mode))
		return rp_import_file(job, path, true);
	search.visited = json_object_new_object();
	err = search.visited ? import_folder(&search, path, NULL) : rp_no_memory();
	json_object_put(search.visited);
	return err;
}

/* Arm's index lists cores that have no file, and leaves out some that have. */
static int fetch_arm_core(struct rp_job *job, const char *url, struct json_object *tried,
			  const char *cpu, uint32_t cpuid)
{
	struct rp_rule rule = rp_arm_rule(cpuid);
	char name[80] = "", path[PATH_MAX];
	int err;

	rp_append(name, sizeof(name), "pmu/%s%s.json", cpuid >> 12 ? "" : "common_", cpu);
	for (char *at = name + strlen("pmu/"); *at; at++)
		*at = (char)(strchr(" /?#", *at) ? '-' : rp_folded[(uint8_t)*at]);
	if (!rp_job_wants(job, &rule, 1) || json_object_object_get_ex(tried, name, NULL))
		return 0;
	json_object_object_add(tried, name, NULL);
	err = rp_join(path, url, name) ?: rp_import_file(job, path, false);
	return err == -ENOENT ? 0 : err;
}

static int fetch_arm(struct rp_job *job, const char *url)
{
	struct json_object *root = NULL, *cpus, *tried = json_object_new_object();
	char path[PATH_MAX];
	int err = tried ? rp_join(path, url, "cpus.json") ?: rp_job_json(job, path, &root) :
			  rp_no_memory();

	cpus = rp_json_member(root, "cpus");
	for (size_t i = 0; !err && json_object_is_type(cpus, json_type_array) &&
			   i < json_object_array_length(cpus);
	     i++) {
		struct json_object *cpu = json_object_array_get_idx(cpus, i);
		const char *name = json_object_get_string(rp_json_member(cpu, "name"));
		uint64_t cpuid;

		if (name && rp_text_number(rp_json_text(rp_json_member(cpu, "cpuid")), 16, &cpuid))
			err = fetch_arm_core(job, url, tried, name, cpuid & 0xfffff);
	}
	for (const struct rp_cpu *cpu = NULL; !err && (cpu = rp_cpu_next(cpu));)
		if (cpu->vendor == RP_VENDOR_ARM)
			err = fetch_arm_core(job, url, tried, cpu->name, cpu->family);
	json_object_put(tried);
	json_object_put(root);
	return err;
}

/* A URL is one source, or a mirror that holds several under their usual names. */
static int import_url(struct rp_job *job, const char *url)
{
	static const struct {
		const char *folder;
		bool arm, mapped;
	} places[] = {
		{ "", false, true },
		{ "", true, true },
		{ "", true, false },
		{ "intel-perfmon", false, true },
		{ "perfmon", false, true },
		{ "arm-data", true, false },
		{ "linux-pmu-events/arch/x86", false, true },
		{ "linux-pmu-events/arch/arm64", true, true },
		{ "arch/x86", false, true },
		{ "arch/arm64", true, true },
	};
	const struct rawpmu_model *model = job->options.model;
	char folder[PATH_MAX];
	bool found = false;

	if (strlen(url) > 5 && !strcmp(url + strlen(url) - 5, ".json"))
		return rp_import_file(job, url, true);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		int err = rp_join(folder, url, places[i].folder);

		if (model && places[i].arm != (model->sides[0].core.vendor == RP_VENDOR_ARM))
			continue;
		if (!err && places[i].mapped)
			err = rp_import_map(job, folder, "");
		else if (!err)
			err = fetch_arm(job, folder);
		if (err == -ENOENT)
			continue;
		if (err || !*places[i].folder)
			return err;
		found = true;
	}
	return found ? 0 :
		       rp_fail(ENOENT,
			       "%s has no mapfile.csv or cpus.json; give the URL of a copy of Intel's perfmon, Arm's data or Linux's pmu-events",
			       url);
}

static int nothing_found(const struct rp_job *job, const char *path)
{
	if (job->options.model)
		return rp_fail(
			ENOENT,
			"%s has no events for %s (%s); generic names and raw codes work without them",
			path, job->options.model->sides[0].name, job->options.model->sides[0].id);
	return rp_fail(
		ENOENT,
		"%s holds no events; name a copy of Intel's perfmon, Arm's data or Linux's pmu-events, or one of their files",
		path);
}

static int read_everything(struct rp_job *job)
{
	const char *const *paths = job->options.paths;
	int err = 0;

	for (size_t i = 0; !err && paths && paths[i]; i++) {
		size_t before = rp_job_size(job);

		err = job->options.fetch ? import_url(job, paths[i]) : import_path(job, paths[i]);
		/* One of several sources may well lack a given CPU. */
		if (!err && rp_job_size(job) == before &&
		    (!job->options.model || (!paths[i + 1] && !before)))
			err = nothing_found(job, paths[i]);
	}
	if (!err && job->missing)
		rp_job_note(
			job,
			"the %s lacks %u of the files and folders that its maps name; the rest are taken",
			job->options.fetch ? "server" : "copy", job->missing);
	return err;
}

int rawpmu_events_import(const struct rawpmu_import *import)
{
	struct rp_job job = { 0 };
	struct rp_pending *tables;
	size_t count;
	int err = rp_struct_in(&job.options, sizeof(job.options), import);

	if (!err && job.options.flags & ~(uint64_t)(RAWPMU_IMPORT_SYSTEM | RAWPMU_IMPORT_REPLACE))
		err = rp_fail(EINVAL, "an import flag is newer than this library; upgrade it");
	err = err ?: read_everything(&job) ?: rp_job_commit(&job);
	tables = rp_job_tables(&job, &count);
	for (size_t i = 0; i < count; i++) {
		free((void *)tables[i].table.header);
		free(tables[i].rules.data);
	}
	free(tables);
	return err;
}
