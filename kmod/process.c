// SPDX-License-Identifier: GPL-2.0-only
/* Counts each address space's sets, to bound them and to know when it needs access. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "compat.h"
#include "process.h"
#include "user_access.h"

struct rawpmu_process {
	struct hlist_node node;
	struct mm_struct *mm;
	struct pid *pid;
	unsigned int sets, readable_sets;
};

static DEFINE_HASHTABLE(processes, 6);

bool rawpmu_process_is_current(const struct rawpmu_process *process)
{
	return process->mm == current->mm;
}

/* As the caller's namespace knows it, or 0. */
pid_t rawpmu_process_id(const struct rawpmu_process *process)
{
	return pid_vnr(process->pid);
}

static struct rawpmu_process *find_or_add(void)
{
	struct rawpmu_process *process;

	hash_for_each_possible(processes, process, node, (unsigned long)current->mm)
		if (rawpmu_process_is_current(process))
			return process;

	process = kzalloc(sizeof(*process), GFP_KERNEL_ACCOUNT);
	if (!process)
		return NULL;
	process->mm = current->mm;
	mmgrab(process->mm);
	process->pid = get_pid(task_tgid(current));
	hash_add(processes, &process->node, (unsigned long)process->mm);
	return process;
}

struct rawpmu_process *rawpmu_process_get(const char **why)
{
	struct rawpmu_process *process = find_or_add();

	if (!process)
		return ERR_PTR(-ENOMEM);
	if (process->sets == RPMU_MAX_SETS)
		return ERR_PTR(rawpmu_refuse(
			why, EMFILE,
			"this process has " __stringify(
				RPMU_MAX_SETS) " sets, which is the limit; close some"));
	process->sets++;
	return process;
}

void rawpmu_process_put(struct rawpmu_process *process)
{
	if (--process->sets)
		return;
	hash_del(&process->node);
	put_pid(process->pid);
	mmdrop(process->mm);
	kfree(process);
}

void rawpmu_process_grant(struct rawpmu_process *process)
{
	process->readable_sets++;
	if (process->readable_sets == 1 && rawpmu_user_access->grant)
		rawpmu_user_access->grant(process->mm);
}

void rawpmu_process_revoke(struct rawpmu_process *process)
{
	process->readable_sets--;
	if (!process->readable_sets && rawpmu_user_access->revoke)
		rawpmu_user_access->revoke(process->mm);
}
