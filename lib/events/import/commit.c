// SPDX-License-Identifier: MIT
/* Writes a new store beside the old one and renames it, so that readers see one or the other. */
#include <fcntl.h>
#include <json.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/import/job.h"
#include "util/links.h"

/* Where the store's file is. If it is a link, that may be another folder and another name. */
struct place {
	char file[PATH_MAX];
	char new_file[PATH_MAX + sizeof(".new")];
	char damaged_file[PATH_MAX + sizeof(".damaged")];
	char folder[PATH_MAX];
};

struct kept {
	struct rp_table table;

	const struct rp_rule *rules;
	size_t nr_rules;
};

struct draft {
	struct rp_buffer tables; /* struct kept, the newest first */
	struct json_object *named; /* by a table's name: the number of the newest, from 1 */
	bool damaged;
};

static bool covers(const struct kept *newer, const struct rp_rule *rule)
{
	for (const struct rp_rule *own = newer->rules; own < newer->rules + newer->nr_rules; own++)
		if (own->vendor == rule->vendor && own->first <= rule->first &&
		    own->last >= rule->last && (!own->core || own->core == rule->core))
			return true;
	return false;
}

/* A table gives way to a newer one of its name, unless some CPU would be left without. */
static void keep(struct draft *draft, const struct kept *table)
{
	const struct kept *tables = (const void *)draft->tables.data;
	uint32_t text = 0;
	const char *name = rp_table_text(&table->table, &text);
	int newer = json_object_get_int(json_object_object_get(draft->named, name));
	bool replaced = newer && tables;

	for (size_t i = 0; replaced && i < table->nr_rules; i++)
		replaced = covers(&tables[newer - 1], &table->rules[i]);
	if (replaced)
		return;
	rp_buffer_add(&draft->tables, table, sizeof(*table));
	if (!newer && !draft->tables.failed)
		json_object_object_add(
			draft->named, name,
			json_object_new_int64((int64_t)(draft->tables.size / sizeof(*table))));
}

static void keep_old(struct draft *draft, const struct rp_store *old)
{
	for (uint32_t i = 0, rule = 0; old->header && i < old->header->nr_tables; i++) {
		struct kept table;

		table.nr_rules = rp_store_rules(old, i, &rule, &table.rules);
		rp_store_table(old, i, &table.table);
		if (rp_table_check(&table.table, RP_PART_ALL))
			draft->damaged = true;
		else
			keep(draft, &table);
	}
}

static int lay_out(const struct draft *draft, struct rp_buffer *front)
{
	const struct kept *tables = (const void *)draft->tables.data;
	struct rp_store_header header = { .version = RP_STORE_VERSION,
					  .nr_tables = draft->tables.size / sizeof(*tables) };
	uint64_t offset;

	for (uint32_t i = 0; i < header.nr_tables; i++)
		header.nr_rules += tables[i].nr_rules;
	offset = sizeof(header) + (uint64_t)header.nr_tables * sizeof(struct rp_directory_entry) +
		 (uint64_t)header.nr_rules * sizeof(struct rp_rule);
	rp_buffer_add(front, &header, sizeof(header));
	for (uint32_t i = 0; i < header.nr_tables; i++) {
		struct rp_directory_entry entry = { offset, tables[i].table.size,
						    tables[i].table.contents,
						    tables[i].table.rank };

		rp_buffer_add(front, &entry, sizeof(entry));
		offset += entry.size;
	}
	for (uint32_t i = 0; i < header.nr_tables; i++) {
		for (size_t j = 0; j < tables[i].nr_rules; j++) {
			struct rp_rule rule = tables[i].rules[j];

			rule.table = i;
			rp_buffer_add(front, &rule, sizeof(rule));
		}
	}
	if (offset > RP_STORE_MAX)
		return rp_fail(
			EFBIG,
			"a store is limited to 1 GiB; run 'rawpmu events clear', and import less");
	if (front->failed || draft->tables.failed)
		return rp_no_memory();
	memcpy(header.magic, RP_STORE_MAGIC, sizeof(header.magic));
	header.size = offset;
	memcpy(front->data, &header, sizeof(header));
	header.checksum = rp_checksum(front->data + offsetof(struct rp_store_header, version),
				      front->size - offsetof(struct rp_store_header, version));
	memcpy(front->data, &header, sizeof(header));
	return 0;
}

static bool write_all(int fd, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = write(fd, at, size);

		if (written <= 0)
			return false;
		at += written;
		size -= written;
	}
	return true;
}

static bool set_permissions(int fd, const struct place *place, bool system_wide)
{
	struct stat old;

	/* Every user reads the system's store, whatever the umask of the one who made it. */
	if (stat(place->file, &old))
		return !system_wide || !fchmod(fd, 0644);
	/* Only root can give a file away. Others in a shared folder become its owner. */
	if (fchown(fd, old.st_uid, old.st_gid) && fchown(fd, -1, old.st_gid) && errno != EPERM &&
	    errno != EINVAL)
		return false;
	return !fchmod(fd, old.st_mode & ~S_IFMT);
}

static bool write_file(const struct place *place, const struct draft *draft,
		       const struct rp_buffer *front, bool system_wide)
{
	const struct kept *tables = (const void *)draft->tables.data;
	bool written;
	int fd;

	unlink(place->new_file);
	fd = open(place->new_file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0)
		return false;
	written = set_permissions(fd, place, system_wide) &&
		  write_all(fd, front->data, front->size);
	for (size_t i = 0; written && i < draft->tables.size / sizeof(*tables); i++)
		written = write_all(fd, tables[i].table.header, tables[i].table.size);
	written = written && !fsync(fd);
	return !close(fd) && written;
}

static int cannot_write(const char *folder)
{
	return rp_fail(errno, "cannot write the event store in %s: %m; %s", folder,
		       errno == EACCES ? "use sudo, or name another folder in RAWPMU_EVENTS_DIR" :
					 "it is unchanged");
}

static int switch_files(const char *path, const struct place *place, bool keep_damaged)
{
	int err;

	if (keep_damaged && rename(place->file, place->damaged_file))
		return cannot_write(path);
	if (!rename(place->new_file, place->file))
		return 0;
	err = cannot_write(path);
	if (keep_damaged)
		rename(place->damaged_file, place->file);
	return err;
}

static int replace(const struct rp_job *job, const char *path, const struct place *place,
		   const struct draft *draft)
{
	struct rp_buffer front = { 0 };
	int err = lay_out(draft, &front);
	sigset_t all, before;

	/* A signal would leave the new file behind. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	if (!err && !write_file(place, draft, &front, job->options.flags & RAWPMU_IMPORT_SYSTEM))
		err = cannot_write(path);
	if (!err)
		err = switch_files(path, place, draft->damaged);
	if (err)
		unlink(place->new_file);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	free(front.data);
	if (!err && draft->damaged)
		rp_job_note(
			job,
			"the old store was damaged, and is now %s; import again what 'rawpmu events status' no longer shows",
			place->damaged_file);
	return err;
}

static int merge(const struct rp_job *job, const char *path, const struct place *place)
{
	struct draft draft = { .named = json_object_new_object() };
	struct rp_store old = { 0 };
	size_t count;
	const struct rp_pending *pending = rp_job_tables(job, &count);
	int err = job->options.flags & RAWPMU_IMPORT_REPLACE ? 0 : rp_store_open(&old, path);

	draft.damaged = err == -EBADMSG;
	err = !draft.named ? rp_no_memory() : draft.damaged ? 0 : err;
	while (!err && count--) {
		struct kept table = { pending[count].table };

		table.rules = rp_rules_in(&pending[count].rules, &table.nr_rules);
		if (pending[count].rules.failed)
			err = rp_no_memory();
		keep(&draft, &table);
	}
	if (!err) {
		keep_old(&draft, &old);
		err = replace(job, path, place, &draft);
	}
	rp_store_close(&old);
	json_object_put(draft.named);
	free(draft.tables.data);
	return err;
}

static int find_place(struct place *place, const char *path, const char *store)
{
	int err = rp_follow_links(store, place->file);
	struct stat old;

	if (err) {
		errno = -err;
		return cannot_write(path);
	}
	/* This also lets the kernel refuse a link that it would not follow. */
	err = stat(store, &old);
	if (err && errno != ENOENT)
		return cannot_write(path);
	if (!err && !S_ISREG(old.st_mode))
		return rp_fail(EINVAL, "%s is not a regular file; remove it", store);
	snprintf(place->new_file, sizeof(place->new_file), "%s.new", place->file);
	snprintf(place->damaged_file, sizeof(place->damaged_file), "%s.damaged", place->file);
	rp_folder_of(place->file, place->folder);
	return 0;
}

/* Imports take turns, or one would lose the other's tables. */
static int merge_in_turn(const struct rp_job *job, const char *path, const char *store)
{
	struct place place;
	int folder, err = find_place(&place, path, store);

	if (err)
		return err;
	folder = open(place.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return cannot_write(path);
	err = flock(folder, LOCK_EX) ? cannot_write(path) : merge(job, path, &place);
	fsync(folder);
	close(folder);
	return err;
}

/* Gives the first failure, which is the cause of the rest. */
static bool make_folders(char *path, bool system_wide)
{
	for (char *end = path; *end;) {
		char after;
		bool made;

		end = strchrnul(end + 1, '/');
		after = *end;
		*end = '\0';
		made = !access(path, F_OK) ||
		       (mkdir(path, 0755) ? errno == EEXIST : !system_wide || !chmod(path, 0755));
		*end = after;
		if (!made)
			return false;
	}
	return true;
}

int rp_job_commit(struct rp_job *job)
{
	bool system_wide = job->options.flags & RAWPMU_IMPORT_SYSTEM;
	char path[PATH_MAX], store[PATH_MAX];
	size_t count, nr_rules;
	const struct rp_pending *pending = rp_job_tables(job, &count);
	int err = rp_store_folder(system_wide, path) ?: rp_join(store, path, RP_STORE_FILE);

	if (err)
		return err;
	if (!make_folders(path, system_wide))
		return cannot_write(path);
	err = merge_in_turn(job, path, store);
	for (size_t i = 0; !err && job->options.done && i < count; i++) {
		const struct rp_rule *rules = rp_rules_in(&pending[i].rules, &nr_rules);

		err = rp_table_describe(&pending[i].table, rules, nr_rules, store,
					job->options.done, job->options.arg);
	}
	return err;
}
