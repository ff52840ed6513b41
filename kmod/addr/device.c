// SPDX-License-Identifier: GPL-2.0-only
/* /dev/rawpmu_addr, as uapi/rawpmu_addr.h specifies it. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "walk.h"

struct walker {
	struct mutex lock; /* guards @walk, for the whole of a request */
	struct walk walk;
};

/* @least: the size of the struct's first version. Returns the caller's size, or -errno. */
static int copy_request(void *request, u32 known, u32 least, const void __user *from)
{
	u32 size;
	int err;

	if (get_user(size, (const u32 __user *)from))
		return -EFAULT;
	if (size < least)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(request, known, from, size);
	if (err)
		return err;
	return size;
}

static int handle_setup(struct walk *walk, void __user *argument)
{
	struct rawpmu_addr_setup setup;
	struct walk fresh;
	int size, err;

	size = copy_request(&setup, sizeof(setup), offsetofend(typeof(setup), hot), argument);
	if (size < 0)
		return size;
	err = walk_init(&fresh, &setup);
	if (err)
		return err;
	if (copy_to_user(argument, &setup, min_t(size_t, size, sizeof(setup))))
		err = -EFAULT;
	else
		swap(*walk, fresh);
	walk_destroy(&fresh);
	return err;
}

static int handle_run(struct walk *walk, struct rawpmu_addr_run __user *argument)
{
	struct rawpmu_addr_run run;
	int err;

	err = copy_request(&run, sizeof(run), offsetofend(typeof(run), trace), argument);
	if (err < 0)
		return err;
	err = walk_run(walk, &run);
	if (put_user(run.done, &argument->done))
		return -EFAULT;
	return err;
}

static long walker_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct walker *walker = file->private_data;
	int err = -ENOTTY;

	if (mutex_lock_interruptible(&walker->lock))
		return -ERESTARTSYS;
	if (command == RAWPMU_ADDR_SETUP)
		err = handle_setup(&walker->walk, (void __user *)argument);
	else if (command == RAWPMU_ADDR_RUN)
		err = handle_run(&walker->walk, (void __user *)argument);
	mutex_unlock(&walker->lock);
	return err;
}

static int walker_open(struct inode *inode, struct file *file)
{
	struct walker *walker;

	/* The replies hold kernel addresses, as the samples of a kernel profile do. */
	if (!perfmon_capable())
		return -EPERM;
	walker = kzalloc(sizeof(*walker), GFP_KERNEL_ACCOUNT);
	if (!walker)
		return -ENOMEM;
	mutex_init(&walker->lock);
	file->private_data = walker;
	return nonseekable_open(inode, file);
}

static int walker_release(struct inode *inode, struct file *file)
{
	struct walker *walker = file->private_data;

	walk_destroy(&walker->walk);
	mutex_destroy(&walker->lock);
	kfree(walker);
	return 0;
}

static const struct file_operations walker_operations = {
	.owner = THIS_MODULE,
	.open = walker_open,
	.release = walker_release,
	.unlocked_ioctl = walker_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice walker_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = RAWPMU_ADDR_DEVICE,
	.fops = &walker_operations,
	.mode = 0600,
};
module_misc_device(walker_device);

MODULE_DESCRIPTION("Known memory access patterns for testing address profilers");
MODULE_LICENSE("GPL");
