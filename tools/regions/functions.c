// SPDX-License-Identifier: MIT
/* Looks functions up in their files' symbols, and reads each file once. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "regions/functions.h"
#include "support.h"
#include "symbols/image.h"

struct file {
	char *path;
	struct image image;
};

static int by_path(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static const struct image *image_of(struct function_names *names, const char *path)
{
	const struct file key = { (char *)path };
	struct file **found = tfind(&key, &names->files, by_path);
	struct file *file;

	if (found)
		return &(*found)->image;
	file = xcalloc(1, sizeof(*file));
	file->path = xstrdup(path);
	image_load(&file->image, path);
	check_alloc(tsearch(file, &names->files, by_path));
	return &file->image;
}

char *name_function(struct function_names *names, const char *path, uint64_t address)
{
	struct symbol *symbol = image_find(image_of(names, path), address);
	const char *slash = strrchr(path, '/');

	if (symbol)
		return xstrdup(symbol_name(symbol));
	return xasprintf("%s+0x%" PRIx64, slash ? slash + 1 : path, address);
}

static void free_file(void *data)
{
	struct file *file = data;

	image_free(&file->image);
	free(file->path);
	free(file);
}

void free_function_names(struct function_names *names)
{
	tdestroy(names->files, free_file);
}
