// SPDX-License-Identifier: MIT
/*
 * jevents' direct reads of one counter. Programs use a context's descriptor and page, so it is a
 * perf event if one opens and perf-page.h can read it. Otherwise it is a set.
 */
#include <errno.h>
#include <jevents.h>
#include <rawpmu/plan.h>
#include <rdpmc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compat.h"
#include "perf-page.h"
#include "util/system.h"

#define LAST_GENERIC 10

static bool prefers_perf(const struct perf_event_attr *attr, const struct rdpmc_ctx *leader)
{
	const char *backend = getenv("RAWPMU_BACKEND");

	if (leader)
		return !leader->set;
	if (backend && !strcasecmp(backend, "direct"))
		return false;
	/* Only through the descriptor can a program start an event that opens disabled. */
	return (HAS_PAGE_READER && !rp_under_valgrind()) || attr->disabled;
}

static int open_perf(struct perf_event_attr *attr, struct rdpmc_ctx *ctx, struct rdpmc_ctx *leader)
{
	int fd, group_fd = -1;
	void *page;

	if (leader)
		group_fd = leader->fd;
	fd = perf_event_open(attr, 0, -1, group_fd, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -1;
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		close(fd);
		return -1;
	}
	ctx->fd = fd;
	ctx->buf = page;
	ctx->reads_group = !!(attr->read_format & PERF_FORMAT_GROUP);
	return 0;
}

static int start_set(const struct perf_event_attr *attr, struct rawpmu_set **set)
{
	struct rawpmu_plan *plan;
	char name[48];
	int err = rawpmu_plan_new(&plan, NULL);

	if (err)
		return err;
	snprintf(name, sizeof(name), "event 0x%llx of type %u", attr->config, attr->type);
	err = rawpmu_plan_add_config(plan, name, attr, RAWPMU_APPEND);
	if (!err)
		err = rawpmu_plan_start(plan, set);
	rawpmu_plan_free(plan);
	return err;
}

static int open_set(const struct perf_event_attr *attr, struct rdpmc_ctx *ctx)
{
	/* To a program that looks, it says that the event is on no register. */
	static const struct perf_event_mmap_page no_register;
	int err = start_set(attr, &ctx->set);

	if (err) {
		fprintf(stderr, "Cannot open a counter: %s\n", rawpmu_last_error());
		errno = -err;
		return -1;
	}
	ctx->counter = rawpmu_counter(ctx->set, 0);
	ctx->buf = (struct perf_event_mmap_page *)(rawpmu_page(ctx->set) ?: &no_register);
	errno = 0;
	return 0;
}

int rdpmc_open_attr(struct perf_event_attr *attr, struct rdpmc_ctx *ctx, struct rdpmc_ctx *leader)
{
	*ctx = (struct rdpmc_ctx){ .fd = -1 };
	if (!prefers_perf(attr, leader))
		return open_set(attr, ctx);
	if (!open_perf(attr, ctx, leader))
		return 0;
	if (!leader)
		return open_set(attr, ctx);
	rp_jevents_explain("a member of a group", attr, 0);
	return -1;
}

int rdpmc_open(unsigned int event, struct rdpmc_ctx *ctx)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = event,
		.exclude_kernel = 1,
	};

	if (event <= LAST_GENERIC)
		attr.type = PERF_TYPE_HARDWARE;
	return rdpmc_open_attr(&attr, ctx, NULL);
}

static __attribute__((noinline, cold)) unsigned long long read_by_call(const struct rdpmc_ctx *ctx)
{
	uint64_t words[256];

	/* A group's read does not start with this event's count, so use the one in the page. */
	if (read(ctx->fd, words, sizeof(words)) > 0 && !ctx->reads_group)
		return words[0];
	return ctx->buf->offset;
}

unsigned long long rdpmc_read(struct rdpmc_ctx *ctx)
{
	uint64_t count;

	if (ctx->counter)
		return rawpmu_read(ctx->counter);
	if (read_by_page(ctx->buf, &count))
		return count;
	return read_by_call(ctx);
}

void rdpmc_close(struct rdpmc_ctx *ctx)
{
	if (ctx->buf && !ctx->set) {
		munmap(ctx->buf, getpagesize());
		close(ctx->fd);
	}
	rawpmu_close(ctx->set);
	*ctx = (struct rdpmc_ctx){ .fd = -1 };
}
