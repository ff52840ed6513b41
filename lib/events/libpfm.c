// SPDX-License-Identifier: MIT
/* libpfm4's own names. It is loaded only when no other source has a name, as it is slow to start. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cancel.h"
#include "events/machine.h"
#include "events/request.h"

#define PFM_USER_AND_KERNEL 0x9 /* PFM_PLM3 | PFM_PLM0 */
#define PFM_OS_PERF_EVENT 1
#define PFM_ERR_NOTSUPP (-1)
#define PFM_ERR_FEATCOMB (-5)

/* pfm_perf_encode_arg_t. A size of 0 means this, its first layout. */
struct pfm_request {
	struct perf_event_attr *attr;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

struct answer {
	struct rp_request *request;
	struct perf_event_attr attr;
	bool clash; /* it knows the masks, but not together */
};

static int (*get_encoding)(const char *event, int levels, int os, struct pfm_request *request);

/* Tries again each time, since dlopen() does not tell a missing library from a lack of descriptors. */
static bool load(void)
{
	static void *library;
	int (*initialize)(void);

	if (library)
		return get_encoding;
	library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
	initialize = library ? dlsym(library, "pfm_initialize") : NULL;
	if (initialize && !initialize())
		get_encoding = dlsym(library, "pfm_get_os_event_encoding");
	return get_encoding;
}

/* A full name is PMU::EVENT:MASK:MODIFIER=VALUE. Where a word is both, libpfm4 takes the mask. */
static bool is_modifier_in(struct rp_text full_name, struct rp_text word)
{
	while (full_name.length) {
		struct rp_text value = rp_text_take(&full_name, ':');
		struct rp_text key = rp_text_take(&value, '=');

		if (key.length == word.length && !strncasecmp(key.at, word.at, word.length))
			return value.length;
	}
	return false;
}

/* Modifiers are applied here, so an answer in which libpfm4 took one itself is of no use. */
static bool took_modifier(struct rp_text name, const char *full_name)
{
	const char *end = name.at + name.length;

	for (const char *at = end; at > name.at; at--) {
		struct rp_text word = { at, end - at };

		if (at[-1] != ':' && at[-1] != '.')
			continue;
		if (rp_is_modifier(word) &&
		    (memchr(word.at, '=', word.length) || is_modifier_in(rp_text(full_name), word)))
			return true;
		end = at - 1;
	}
	return false;
}

static bool ask(struct answer *answer, struct rp_text pmu)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	RP_DEFER_CANCELLATION;
	char event[2 * RP_EVENT_MAX], *full_name = NULL;
	struct pfm_request request = { &answer->attr, &full_name };
	struct rp_text name = answer->request->name;
	int err = PFM_ERR_NOTSUPP;
	bool known;

	snprintf(event, sizeof(event), "%.*s%s%.*s", RP_PRINT(pmu), pmu.length ? "::" : "",
		 RP_PRINT(name));
	answer->attr = (struct perf_event_attr){ .size = sizeof(answer->attr) };
	pthread_mutex_lock(&lock);
	if (load())
		err = get_encoding(event, PFM_USER_AND_KERNEL, PFM_OS_PERF_EVENT, &request);
	pthread_mutex_unlock(&lock);
	answer->clash |= err == PFM_ERR_FEATCOMB;
	known = !err && !took_modifier(name, full_name);
	free(full_name);
	return known;
}

static int deliver(struct answer *answer, struct rp_encoding *enc)
{
	char name[RP_EVENT_MAX];

	snprintf(name, sizeof(name), "%.*s", RP_PRINT(answer->request->name));
	if (!*enc->event.name)
		enc->event.name = name;
	enc->attr.config1 = answer->attr.config1;
	enc->attr.config2 = answer->attr.config2;
	answer->request->pfm = true;
	return rp_deliver(answer->request, enc);
}

static int try_pmu(void *arg, const struct rp_pmu *pmu)
{
	struct answer *answer = arg;
	struct rp_encoding enc;

	if (pmu->core || pmu->type != answer->attr.type)
		return 0;
	rp_start_on_pmu(&enc, pmu);
	enc.attr.config = answer->attr.config;
	return deliver(answer, &enc);
}

/* Without a prefix it answers for the CPU that it runs on, unless it is told to try every one. */
static bool knows_by_itself(const struct rp_side *side)
{
	return side->model->local && !side->model->mixed && rp_may_be_here(&side->core) &&
	       !getenv("LIBPFM_ENCODE_INACTIVE");
}

static bool is_cores_code(const struct perf_event_attr *attr, const struct rp_side *side)
{
	return attr->type == PERF_TYPE_RAW || (attr->type && attr->type == side->core.perf_type);
}

/* A core's code is taken only from the table for that very core. */
static bool ask_for_side(struct answer *answer, const struct rp_side *side)
{
	const struct rp_request *request = answer->request;
	const struct perf_event_attr *attr = &answer->attr;
	struct rp_text own = rp_text(side->type.libpfm), prefix = request->pfm_pmu;
	/* Each of Intel's tables has the architectural events too. */
	bool any = !prefix.length || rp_text_is(prefix, side->type.libpfm) ||
		   (rp_text_is(prefix, "ix86arch") && side->core.vendor == RP_VENDOR_INTEL);

	if (any && own.length && ask(answer, own))
		return true;
	if (!ask(answer, prefix))
		return false;
	if (!is_cores_code(attr, side))
		return prefix.length || side->model->local;
	return knows_by_itself(side);
}

static int try_side(struct answer *answer, const struct rp_side *side)
{
	const struct perf_event_attr *attr = &answer->attr;
	const struct rp_generic *generic;
	struct rp_encoding enc;

	if (!ask_for_side(answer, side))
		return 0;
	generic = rp_generic_of(attr->type, attr->config);
	if (generic)
		return rp_start_from_generic(&enc, side, generic) ? deliver(answer, &enc) : 0;
	if (!is_cores_code(attr, side))
		return answer->request->found ? 0 : rp_pmus_each(NULL, try_pmu, answer);
	rp_start_on_core(&enc, side,
			 side->core.vendor == RP_VENDOR_ARM ? attr->config & 0xffff :
							      attr->config & ~RP_X86_CONTROL);
	return deliver(answer, &enc);
}

int rp_find_in_libpfm(struct rp_request *request)
{
	struct answer answer = { request };
	int ret = 0;

	for_each_side(side, request)
		ret = ret ?: try_side(&answer, side);
	return !ret && !request->found && answer.clash ? rp_masks_clash(request) : ret;
}
