// SPDX-License-Identifier: MIT
/* Events that need the running kernel: aliases, uncore units, tracepoints and breakpoints. */
#include <linux/hw_breakpoint.h>

#include "events/request.h"

static bool has_term(struct rp_text terms, struct rp_text key)
{
	while (terms.length) {
		struct rp_text term = rp_text_take(&terms, ',');

		if (term.length > key.length && !memcmp(term.at, key.at, key.length) &&
		    strchr("= ", term.at[key.length]))
			return true;
	}
	return false;
}

int rp_start_from_alias(struct rp_encoding *enc, const struct rp_side *side,
			const struct rp_pmu *pmu, const struct rp_alias *alias,
			struct rp_text given)
{
	struct rp_text terms = rp_text(alias->terms);
	int err = 0;

	if (side)
		rp_start_on_core(enc, side, 0);
	else
		rp_start_on_pmu(enc, pmu);
	enc->event.name = alias->name;
	enc->event.flags |= RAWPMU_EVENT_KERNEL;
	while (!err && terms.length) {
		struct rp_text term = rp_text_take(&terms, ','), value = term;
		struct rp_text key = rp_text_take(&value, '=');

		if (!rp_text_is(value, "?"))
			err = rp_apply_terms(enc, term, NULL);
		else if (!has_term(given, key))
			err = rp_fail(EINVAL, "%s needs a value for %.*s; write %s/%s,%.*s=N/",
				      alias->name, RP_PRINT(key), enc->event.pmu, alias->name,
				      RP_PRINT(key));
	}
	return err;
}

static int deliver_alias(struct rp_request *request, const struct rp_side *side,
			 const struct rp_pmu *pmu)
{
	struct rp_encoding enc;
	struct rp_alias alias;
	int err;

	if (!rp_pmu_alias(side ? side->pmu : pmu->name, request->name, &alias))
		return 0;
	err = rp_start_from_alias(&enc, side, pmu, &alias, request->terms);
	return err ?: rp_deliver(request, &enc);
}

static int try_alias(void *arg, const struct rp_pmu *pmu)
{
	struct rp_request *request = arg;
	struct rp_alias alias;

	if (!pmu->core)
		return request->terms.length ? 0 : deliver_alias(request, NULL, pmu);
	request->lacking |= rp_pmu_alias(pmu->name, request->name, &alias);
	return 0;
}

int rp_find_alias(struct rp_request *request)
{
	int ret = 0;

	if (!request->model->local || memchr(request->name.at, '.', request->name.length) ||
	    memchr(request->name.at, ':', request->name.length))
		return 0;
	for_each_side(side, request)
		if (!ret && side->core.perf_type)
			ret = deliver_alias(request, side, NULL);
	return ret || request->found ? ret : rp_pmus_each(NULL, try_alias, request);
}

struct uncore_search {
	struct rp_request *request;
	struct rp_hit hit;
	const char *pmu; /* the one instance wanted, or NULL */
};

static int deliver_record(struct uncore_search *search, const struct rp_pmu *pmu)
{
	const struct rp_hit *hit = &search->hit;
	struct rp_encoding enc;
	struct rawpmu_event named;
	int err;

	rp_start_from_record(&enc, NULL, hit);
	if (pmu) {
		named = enc.event;
		rp_start_on_pmu(&enc, pmu);
		enc.event.name = named.name;
		enc.event.flags |= named.flags & ~RAWPMU_EVENT_NO_CODE;
	}
	enc.scale_unit = rp_table_name(hit->table, hit->record->scale_unit);
	err = rp_apply_terms(&enc, rp_text(rp_table_name(hit->table, hit->record->terms)), NULL);
	if (err)
		return rp_fail(EOPNOTSUPP, "this kernel cannot count %s: %s", enc.event.name,
			       rawpmu_last_error());
	return rp_deliver(search->request, &enc);
}

static int try_instance(void *arg, const struct rp_pmu *pmu)
{
	struct uncore_search *search = arg;
	const char *compat = rp_table_name(search->hit.table, search->hit.record->compat);

	if (!rp_pmu_is_called(pmu->name, search->pmu) || !rp_pmu_is_compatible(pmu, compat))
		return 0;
	return deliver_record(search, pmu);
}

/* A system-on-chip's tables are for every Arm CPU, so their events exist only with their PMU. */
static int try_record(struct uncore_search *search)
{
	struct rp_request *request = search->request;
	const char *unit = rp_table_name(search->hit.table, search->hit.record->unit);
	int ret = request->model->local ? rp_pmus_each(unit, try_instance, search) : 0;

	if (ret || request->found || search->hit.record->compat ||
	    !rp_pmu_is_called(unit, search->pmu))
		return ret;
	return deliver_record(search, NULL);
}

int rp_find_uncore(struct rp_request *request)
{
	const struct rp_side *side = &request->model->sides[0];
	struct rp_probe probe = { request->name, rp_name_hash(request->name), RP_RECORD_UNCORE };
	struct uncore_search search = { request, .pmu = request->pmu };
	int ret = rp_model_load(request->model);

	if (request->terms.length && !request->pmu)
		return ret;
	for (unsigned int i = 0; !ret && !request->found && i < side->nr_tables; i++) {
		search.hit.table = &side->tables[i];
		if (!(side->tables[i].contents & RP_HAS_UNCORE))
			continue;
		ret = rp_table_check(search.hit.table, RP_PART_INDEX);
		for (probe.step = 0; !ret && !request->found &&
				     (search.hit.record = rp_table_next(search.hit.table, &probe));)
			ret = try_record(&search);
	}
	return ret;
}

struct pmu_search {
	struct rp_request *request;
	bool exists;
};

static int try_pmu(void *arg, const struct rp_pmu *pmu)
{
	struct pmu_search *search = arg;
	struct rp_request *request = search->request;
	struct rp_encoding enc;

	if (pmu->core)
		return rp_fail(EOPNOTSUPP, "%s is the PMU of another type of core than %s",
			       pmu->name, request->model->sides[0].name);
	search->exists = true;
	rp_start_on_pmu(&enc, pmu);
	request->name = rp_terms_name(&enc, request->terms);
	return request->name.length ? deliver_alias(request, NULL, pmu) : rp_deliver(request, &enc);
}

int rp_encode_on_pmu(struct rp_request *request)
{
	struct pmu_search search = { request };
	struct rp_encoding enc;
	int ret = rp_pmus_each(request->pmu, try_pmu, &search);

	if (ret || request->found)
		return ret;
	if (!search.exists) {
		rp_start_on(&enc, request->pmu, PERF_TYPE_MAX, 0);
		enc.event.flags = 0;
		request->name = rp_terms_name(&enc, request->terms);
	}
	ret = request->name.length ? rp_find_uncore(request) : 0;
	if (ret || request->found)
		return ret;
	if (search.exists)
		return rp_not_found(request);
	for (enum rp_role role = RP_ROLE_CORE; role < RP_ROLES; role++)
		if (!strcmp(request->pmu, rp_role_pmus[role]))
			return rp_fail(EOPNOTSUPP, "%s has no %s side; write cpu/%.*s/",
				       request->model->sides[0].name, request->pmu,
				       RP_PRINT(request->terms));
	return rp_fail(
		ENOENT,
		"this kernel has no PMU called '%s'; the core's is %s, and the others are in /sys/bus/event_source/devices",
		request->pmu, request->model->sides[0].pmu);
}

int rp_find_tracepoint(struct rp_request *request)
{
	static const char *const mounts[] = { "kernel/tracing", "kernel/debug/tracing" };
	struct rp_text event = request->name, system = rp_text_take(&event, ':');
	char name[RP_EVENT_MAX] = "", line[32];
	struct rp_encoding enc;
	uint64_t id;

	if (!event.length || request->terms.length || memchr(event.at, '/', event.length))
		return 0;
	for (int i = 0; i < 2; i++) {
		if (rp_sysfs_read(line, sizeof(line), "%s/events/%.*s/%.*s/id", mounts[i],
				  RP_PRINT(system), RP_PRINT(event)) &&
		    rp_text_number(rp_text(line), 10, &id)) {
			rp_start_on(&enc, "tracepoint", PERF_TYPE_TRACEPOINT, id);
			rp_append(name, sizeof(name), "%.*s", RP_PRINT(request->name));
			enc.event.name = name;
			enc.event.flags |= RAWPMU_EVENT_KERNEL;

			return rp_deliver(request, &enc);
		}
	}
	return 0;
}

static unsigned int access_of(struct rp_text letters)
{
	unsigned int access = 0;

	for (size_t i = 0; i < letters.length; i++) {
		if (!strchr("rwx", letters.at[i]))
			return 0;
		access |= letters.at[i] == 'r' ? HW_BREAKPOINT_R :
			  letters.at[i] == 'w' ? HW_BREAKPOINT_W :
						 HW_BREAKPOINT_X;
	}
	return access;
}

int rp_encode_breakpoint(struct rp_request *request)
{
	struct rp_text rest = rp_text_from(request->text, strlen("mem:"));
	struct rp_text span = rp_text_take(&rest, ':'), start = rp_text_take(&span, '/');
	struct rp_text after_access = rest;
	unsigned int access = access_of(rp_text_take(&after_access, ':'));
	uint64_t address, length = access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	struct rp_encoding enc;

	if (!rp_text_number(start, 16, &address) ||
	    (span.length && !rp_text_number(span, 10, &length)) || !length ||
	    length > HW_BREAKPOINT_LEN_8 || access > HW_BREAKPOINT_X)
		return rp_fail(
			EINVAL,
			"'%.*s' is not a breakpoint; write mem:0xADDRESS[/LENGTH][:r|w|rw|x], with a length up to 8",
			RP_PRINT(request->text));
	rp_start_on(&enc, "breakpoint", PERF_TYPE_BREAKPOINT, 0);
	enc.attr.bp_type = access ?: HW_BREAKPOINT_RW;
	enc.attr.bp_addr = address;
	enc.attr.bp_len = length;
	request->modifiers = access ? after_access : rest;
	return rp_deliver(request, &enc);
}
