// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"

#define STRUCT_SIZE_MAX 4096

const char *rawpmu_mode_name(uint32_t mode)
{
	if (mode == (RAWPMU_USER | RAWPMU_KERNEL))
		return "user+kernel";
	return mode == RAWPMU_KERNEL ? "kernel" : "user";
}

static int struct_size(const void *theirs, size_t *size)
{
	memcpy(size, theirs, sizeof(*size));
	if (*size < sizeof(*size) || *size > STRUCT_SIZE_MAX)
		return rp_fail(EINVAL, "a struct's size member is %zu; set it to sizeof the struct",
			       *size);
	return 0;
}

int rp_struct_in(void *ours, size_t our_size, const void *theirs)
{
	size_t size;

	memset(ours, 0, our_size);
	if (!theirs)
		return 0;
	if (struct_size(theirs, &size))
		return -EINVAL;
	for (size_t i = our_size; i < size; i++)
		if (((const char *)theirs)[i])
			return rp_fail(E2BIG, "an option is newer than this library; upgrade it");
	memcpy(ours, theirs, size < our_size ? size : our_size);
	return 0;
}

int rp_struct_out(void *theirs, const void *ours, size_t our_size)
{
	size_t size;

	if (struct_size(theirs, &size))
		return -EINVAL;
	memset(theirs, 0, size);
	memcpy(theirs, ours, size < our_size ? size : our_size);
	memcpy(theirs, &size, sizeof(size));
	return 0;
}

int rp_read_line(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;
	int err;

	line[0] = '\0';
	if (fd < 0)
		return -errno;
	length = read(fd, line, size - 1);
	err = errno;
	close(fd);
	if (length < 0)
		return -err;
	line[length] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return 0;
}

long rp_read_number(const char *path, long absent)
{
	char line[32], *end;
	long number;

	if (rp_read_line(path, line, sizeof(line)))
		return absent;
	number = strtol(line, &end, 0);
	return end == line ? absent : number;
}

static bool take_cpu(const char **at, unsigned long *cpu)
{
	char *end;

	*at += strspn(*at, " \t");
	if (!isdigit((unsigned char)**at))
		return false;
	*cpu = strtoul(*at, &end, 10);
	*at = end + strspn(end, " \t\r\n");
	return *cpu < CPU_SETSIZE;
}

int rp_parse_cpus(const char *list, cpu_set_t *cpus)
{
	const char *at = list;
	unsigned long first, last;

	CPU_ZERO(cpus);
	while (take_cpu(&at, &first)) {
		last = first;
		if (*at == '-') {
			at++;
			if (!take_cpu(&at, &last) || last < first)
				break;
		}
		for (; first <= last; first++)
			CPU_SET(first, cpus);
		at += *at == ',';
		if (!*at)
			return 0;
	}
	return rp_fail(EINVAL, "'%s' is not a list of CPUs below %d; write one like 0,2-5", list,
		       CPU_SETSIZE);
}
