// SPDX-License-Identifier: MIT
/* Takes an event's text apart, and seeks its name in each source in turn. */
#include <stdio.h>

#include "events/request.h"
#include "util/macros.h"

#define EVERY_SIDE (~0u)

static int blame(const struct rp_request *request, int err)
{
	return rp_fail(-err, "%.*s: %s",
		       request->text.length > 200 ? 200 : (int)request->text.length,
		       request->text.at, rawpmu_last_error());
}

int rp_deliver(struct rp_request *request, struct rp_encoding *enc)
{
	int err = 0;

	request->found = true;
	if (request->terms.length)
		err = rp_apply_terms(enc, request->terms, request->name.at);
	if (!err && request->modifiers.length)
		err = rp_apply_modifiers(
			enc, request->modifiers,
			request->pfm ||
				(enc->side && memchr(request->name.at, ':', request->name.length)));
	err = err ?: rp_finish(enc);
	return err ? blame(request, err) : request->fn(request->arg, &enc->event);
}

static int deliver_code(struct rp_request *request, uint64_t code)
{
	struct rp_encoding enc;
	int ret = 0;

	for_each_side(side, request) {
		rp_start_on_core(&enc, side, code);
		ret = ret ?: rp_deliver(request, &enc);
	}
	return ret;
}

static int find_raw(struct rp_request *request)
{
	struct rp_text digits;
	uint64_t code;

	if (request->name.length < 2 || (request->name.at[0] | 0x20) != 'r')
		return 0;
	digits = rp_text_from(request->name, 1);
	if (rp_text_number(digits, 16, &code))
		return deliver_code(request, code);
	if (digits.length <= 16 || strspn(digits.at, "0123456789abcdefABCDEF") < digits.length)
		return 0;
	return blame(request, rp_fail(EINVAL, "the code is too wide: it has at most 64 bits"));
}

static int find_generic(struct rp_request *request)
{
	const struct rp_generic *generic = rp_generic_named(request->name);
	struct rp_encoding enc;
	int ret = 0;

	if (!generic)
		return find_raw(request);
	for_each_side(side, request) {
		if (!rp_start_from_generic(&enc, side, generic))
			continue;
		ret = rp_deliver(request, &enc);
		if (ret || !enc.side)
			break;
	}
	return request->found ? ret : rp_not_found(request);
}

/* Each side of a hybrid may have the name from another source. */
static inline int find_on_side(struct rp_request *request, const struct rp_side *side)
{
	const struct rp_builtin *builtin;
	struct rp_encoding enc;
	struct rp_hit hit;
	bool has;
	int err = rp_side_find(side, request->name, RP_RECORD_CORE, &hit);

	if (err)
		return err;
	if (hit.record) {
		rp_start_from_record(&enc, side, &hit);
		return rp_deliver(request, &enc);
	}
	builtin = rp_builtin_named(side, request->name, &has);
	request->lacking |= builtin != NULL;
	if (!builtin || !has)
		return 0;
	rp_start_from_builtin(&enc, side, builtin);
	return rp_deliver(request, &enc);
}

static bool is_separator(char c)
{
	return c == ':' || c == '.';
}

/*
 * Only libpfm4's modifiers may follow a dot, and a lone I or E after an event is a cache line's
 * state. Otherwise another CPU's UNC_M_CAS_COUNT.RD or L2_LINES_IN.I would count something else.
 */
static bool is_modifier_after(struct rp_text head, char separator, struct rp_text word)
{
	if (separator == ':')
		return rp_is_modifier(word);
	if (rp_text_is(word, "i") || rp_text_is(word, "e"))
		return memchr(head.at, '.', head.length) || memchr(head.at, ':', head.length);
	return rp_is_named_modifier(word);
}

/* Moves the name's last word to the modifiers, if it has the form of one. */
static bool shorten(struct rp_request *request)
{
	struct rp_text *name = &request->name, head;
	size_t cut = name->length;

	while (cut && !is_separator(name->at[cut - 1]))
		cut--;
	if (request->terms.length || cut < 2)
		return false;
	head = (struct rp_text){ name->at, cut - 1 };
	if (!is_modifier_after(head, name->at[cut - 1], rp_text_from(*name, cut)))
		return false;
	request->modifiers = rp_text_from(request->text, name->at + cut - request->text.at);
	*name = rp_text_trim(head);
	return true;
}

/* The longest name wins, since some hold colons and some masks look like modifiers. */
static int seek(struct rp_request *request, int (*find)(struct rp_request *request))
{
	struct rp_text name = request->name, modifiers = request->modifiers;
	int ret;

	do
		ret = find(request);
	while (!ret && !request->found && shorten(request));
	request->name = name;
	request->modifiers = modifiers;
	return ret;
}

static bool combines(const struct rp_encoding *enc, const struct rp_record *record)
{
	uint64_t config = enc->attr.config;

	if (record->ways.extras[0] || !(record->config & 0xff))
		return false;
	return !enc->side || (!((config ^ record->config) & ~UINT64_C(0xff00)) && config & 0xff00 &&
			      record->config & 0xff00 && !(config & record->config & 0xff00));
}

/* Several masks of one event, as in L2_RQSTS:RFO_HIT:RFO_MISS, combine where only masks differ. */
static int combine_masks(struct rp_request *request, const struct rp_side *side)
{
	struct rp_text masks = request->name, event = rp_text_take(&masks, ':');
	struct rp_encoding enc = { 0 };
	char name[RP_EVENT_MAX];

	while (masks.length) {
		struct rp_text mask = rp_text_take(&masks, ':');
		struct rp_hit hit;
		int err;

		snprintf(name, sizeof(name), "%.*s.%.*s", RP_PRINT(event), RP_PRINT(mask));
		err = rp_side_find(side, rp_text(name), RP_RECORD_CORE, &hit);
		if (err || !hit.record)
			return err;
		/* libpfm4 may yet combine them, but not once a mask has become a modifier. */
		if (!combines(&enc, hit.record))
			return rp_is_modifier(mask) ? rp_masks_clash(request) : 0;
		if (!enc.side)
			rp_start_from_record(&enc, side, &hit);
		enc.attr.config |= hit.record->config;
		enc.event.counters &= hit.record->counters;
	}
	snprintf(name, sizeof(name), "%.*s", RP_PRINT(request->name));
	enc.event.name = name;
	return enc.side ? rp_deliver(request, &enc) : 0;
}

/* Out of line, so that the common names do not pay for its frame. */
static __attribute__((noinline)) int find_combination(struct rp_request *request)
{
	struct rp_text name = request->name;
	int ret = 0;

	if (memchr(name.at, ':', name.length) == memrchr(name.at, ':', name.length))
		return 0;
	for_each_side(side, request)
		ret = ret ?: combine_masks(request, side);
	return ret;
}

/* Masks combine before the name is shortened, or L2_LINES_IN:S:E would lose its E to a modifier. */
static int find_on_core(struct rp_request *request)
{
	int ret = rp_model_load(request->model);

	for_each_side(side, request)
		ret = ret ?: find_on_side(request, side);
	return ret || request->found ? ret : find_combination(request);
}

/* Nearly every vendor's name has an underscore before any colon. Only one generic name has. */
static bool may_be_generic(struct rp_text name, const char *mark)
{
	const char *underscore = memchr(name.at, '_', name.length);

	return !underscore || (mark < underscore) ||
	       (underscore == name.at + strlen("duration") && rp_text_starts(name, "duration"));
}

static int find_name(struct rp_request *request)
{
	static int (*const sources[])(struct rp_request * request) = {
		find_generic, find_on_core, rp_find_uncore, rp_find_alias, rp_find_tracepoint,
	};
	int ret = 0;

	for (size_t i = !may_be_generic(request->name, request->mark);
	     !ret && !request->found && i < ARRAY_SIZE(sources); i++)
		ret = seek(request, sources[i]);
	return ret;
}

/* libpfm4 lets modifiers stand before masks. Writes them after, and says whether any moved. */
static bool reorder(struct rp_text name, char sorted[RP_EVENT_MAX])
{
	char modifiers[RP_EVENT_MAX] = "";
	struct rp_text event = rp_text_take(&name, ':');
	bool moved = false;

	snprintf(sorted, RP_EVENT_MAX, "%.*s", RP_PRINT(event));
	while (name.length) {
		struct rp_text word = rp_text_take(&name, ':');
		bool modifier = rp_is_modifier(word);

		moved |= !modifier && *modifiers;
		rp_append(modifier ? modifiers : sorted, RP_EVENT_MAX, ":%.*s", RP_PRINT(word));
	}
	return rp_append(sorted, RP_EVENT_MAX, "%s", modifiers) && moved;
}

static int find_last(struct rp_request *request)
{
	int ret = request->lacking ? 0 : seek(request, rp_find_in_libpfm);

	if (ret || request->found)
		return ret;
	while (shorten(request))
		;
	return rp_not_found(request);
}

static int encode_name(struct rp_request *request)
{
	char sorted[RP_EVENT_MAX];
	int ret = find_name(request);

	if (ret || request->found)
		return ret;
	if (!request->terms.length && reorder(request->name, sorted)) {
		request->name = request->text = rp_text(sorted);
		request->mark = sorted;
		ret = find_name(request);
		if (ret || request->found)
			return ret;
	}
	return find_last(request);
}

static unsigned int sides_called(const struct rawpmu_model *model, struct rp_text pmu)
{
	const struct rp_side *sides = model->sides;
	unsigned int called = 0;

	if (rp_text_is(pmu, "cpu") || rp_text_is(pmu, "default_core"))
		return EVERY_SIDE;
	for (unsigned int i = 0; i < model->nr_sides; i++)
		if (rp_text_is(pmu, sides[i].pmu) ||
		    (sides[i].core.id &&
		     rp_text_is(pmu, rp_role_pmus[rp_core_role(&sides[i].core)])))
			called |= 1u << i;
	/* Kernels name the same Arm PMU after the core or after the architecture. */
	if (!called && sides[0].core.vendor == RP_VENDOR_ARM && !model->mixed &&
	    rp_text_starts(pmu, "armv8_pmuv3"))
		return EVERY_SIDE;
	return called;
}

static int encode_core_terms(struct rp_request *request)
{
	struct rp_encoding enc;

	rp_start_on_core(&enc, &request->model->sides[__builtin_ctz(request->sides)], 0);
	request->name = rp_terms_name(&enc, request->terms);
	return request->name.length ? encode_name(request) : deliver_code(request, 0);
}

static int encode_with_slashes(struct rp_request *request)
{
	const char *open = strchr(request->text.at, '/');
	const char *close = memrchr(request->text.at, '/', request->text.length);
	struct rp_text pmu =
		rp_text_trim((struct rp_text){ request->text.at, open - request->text.at });
	char name[RP_EVENT_MAX];

	if (open == close || !pmu.length)
		return blame(
			request,
			rp_fail(EINVAL,
				"terms go between two slashes after a PMU's name, as in cpu/event=0x3c,umask=1/u"));
	request->terms = rp_text_trim((struct rp_text){ open + 1, close - open - 1 });
	request->modifiers = rp_text_from(request->text, close + 1 - request->text.at);
	request->sides = sides_called(request->model, pmu);
	if (request->sides && !request->terms.length)
		return blame(
			request,
			rp_fail(EINVAL,
				"no event stands between the slashes; write a name, or terms such as event=0x3c"));
	if (request->sides)
		return encode_core_terms(request);
	snprintf(name, sizeof(name), "%.*s", RP_PRINT(pmu));
	request->pmu = name;
	return rp_encode_on_pmu(request);
}

/* jevents takes "event=0xc0,umask=1" for the core's PMU. */
static int encode_bare_terms(struct rp_request *request)
{
	request->modifiers = request->text;
	request->terms = rp_text_take(&request->modifiers, ':');
	return encode_core_terms(request);
}

/* An empty prefix only says that the syntax is libpfm4's. */
static int encode_with_prefix(struct rp_request *request, const char *colons)
{
	struct rp_text prefix = { request->text.at, colons - request->text.at };
	const struct rp_cpu *named = prefix.length ? rp_cpu_next_named(NULL, prefix) : NULL;
	unsigned int sides = 0;

	request->name = rp_text_from(request->text, prefix.length + 2);
	request->pfm_pmu = prefix;
	request->pfm = true;
	if (!prefix.length || rp_text_is(prefix, "perf") || rp_text_is(prefix, "ix86arch"))
		return encode_name(request);
	for_each_side(side, request)
		if (side->cpu && side->cpu->pfm && rp_text_is(prefix, side->cpu->pfm))
			sides |= 1u << (side - request->model->sides);
	if (sides) {
		request->sides = sides;
		return encode_name(request);
	}
	if (named && named->pfm && rp_text_is(prefix, named->pfm))
		return blame(
			request,
			rp_fail(EOPNOTSUPP,
				"%s is libpfm4's name for %s, and this is %s; drop the prefix, or give --model %s",
				named->pfm, named->name, request->model->sides[0].name,
				named->pfm));
	return find_last(request);
}

int rawpmu_encode(const struct rawpmu_model *model, const char *event, rawpmu_event_fn *fn,
		  void *arg)
{
	struct rp_request request = { model, fn, arg, .sides = EVERY_SIDE };
	int err = rp_model_or_this(&request.model);
	const char *mark;

	if (err)
		return err;
	request.name = request.text = rp_text_trim(rp_text(event ?: ""));
	if (!request.text.length)
		return rp_fail(EINVAL, "the event is empty; 'rawpmu list' shows the names");
	if (request.text.length >= RP_EVENT_MAX)
		return rp_fail(EINVAL, "an event is limited to %d bytes, and '%.40s...' is longer",
			       RP_EVENT_MAX - 1, event);
	request.mark = mark = request.text.at + strcspn(request.text.at, ":/=,{}");
	if (*mark == ':' && rp_text_starts(request.text, "mem:0x"))
		return rp_encode_breakpoint(&request);
	if (*mark == ':' && mark[1] == ':')
		return encode_with_prefix(&request, mark);
	if (*mark == '/')
		return encode_with_slashes(&request);
	if (*mark == '=' && !memchr(request.text.at, '.', mark - request.text.at))
		return encode_bare_terms(&request);
	if (*mark && strpbrk(mark, ",{}"))
		return blame(&request, rp_fail(EINVAL, "one event is needed here, not a list"));
	return encode_name(&request);
}
