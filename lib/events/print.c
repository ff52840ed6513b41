// SPDX-License-Identifier: MIT
/* Writes an event in perf's syntax. It avoids printf, which would cost more than the look-up. */
#include <linux/hw_breakpoint.h>

#include "events/terms.h"

struct output {
	char *at, *end;
};

static void put_char(struct output *out, char c)
{
	if (out->at < out->end)
		*out->at++ = c;
}

static void put(struct output *out, const char *text)
{
	char *at = out->at, *end = out->end;

	while (*text && at < end)
		*at++ = *text++;
	out->at = at;
}

static void put_hex(struct output *out, uint64_t value)
{
	int length = (int)strlen("0x") + (67 - __builtin_clzll(value | 1)) / 4;
	char *start = out->at, *at;

	if (out->end - start < length) {
		out->at = out->end;
		return;
	}
	at = out->at += length;
	do
		*--at = "0123456789abcdef"[value & 0xf];
	while (value >>= 4);
	memcpy(start, "0x", strlen("0x"));
}

static void put_key(struct output *out, const char *key)
{
	if (out->at[-1] != '/')
		put_char(out, ',');
	put(out, key);
}

static void put_term(struct output *out, const char *key, uint64_t value)
{
	put_key(out, key);
	put_char(out, '=');
	put_hex(out, value);
}

static const char *config1_key(const struct rp_side *side, const struct perf_event_attr *attr)
{
	if (!side || side->core.vendor != RP_VENDOR_INTEL)
		return "config1";
	switch (rp_intel_extra(attr->config)) {
	case RP_EXTRA_OFFCORE_0:
	case RP_EXTRA_OFFCORE_1:
		return "offcore_rsp";
	case RP_EXTRA_LOAD_LATENCY:
		return attr->config1 >> 16 ? "config1" : "ldlat";
	case RP_EXTRA_FRONTEND:
		return attr->config1 >> 24 ? "config1" : "frontend";
	default:
		return "config1";
	}
}

static void put_fields(struct output *out, const struct rp_side *side,
		       const struct perf_event_attr *attr)
{
	const struct rp_core_field *fields = side ? rp_core_fields(side) : NULL;
	uint64_t rest = attr->config;

	for (const struct rp_core_field *known = fields; known && known->key; known++) {
		if (known->field.word || (known != fields && !(rest & known->field.mask)))
			continue;
		put_term(out, known->key, rp_field_value(rest, known->field.mask));
		rest &= ~known->field.mask;
		if (!rest)
			break;
	}
	if (rest || !side)
		put_term(out, "config", rest);
	if (attr->config1)
		put_term(out, config1_key(side, attr), attr->config1);
	if (attr->config2)
		put_term(out, "config2", attr->config2);
}

static void put_modifiers(struct output *out, const struct rawpmu_event *event)
{
	const struct perf_event_attr *attr = event->attr;
	char *start = out->at;

	if (out->at[-1] != '/')
		put_char(out, ':');
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv) {
		put(out, attr->exclude_user ? "" : "u");
		put(out, attr->exclude_kernel ? "" : "k");
		put(out, attr->exclude_hv ? "" : "h");
	}
	for (unsigned int i = 0; i < attr->precise_ip; i++)
		put_char(out, 'p');
	if (event->flags & RAWPMU_EVENT_MOST_PRECISE)
		put_char(out, 'P');
	if (attr->exclude_host != attr->exclude_guest)
		put_char(out, attr->exclude_host ? 'G' : 'H');
	if (attr->exclude_idle)
		put_char(out, 'I');
	if (attr->pinned)
		put_char(out, 'D');
	if (attr->exclusive)
		put_char(out, 'e');
	if (out->at == start + 1 && *start == ':')
		out->at = start;
}

static void put_breakpoint(struct output *out, const struct perf_event_attr *attr)
{
	put(out, "mem:");
	put_hex(out, attr->bp_addr);
	put_char(out, '/');
	put_char(out, (char)('0' + attr->bp_len));
	put_char(out, ':');
	put(out, attr->bp_type & HW_BREAKPOINT_R ? "r" : "");
	put(out, attr->bp_type & HW_BREAKPOINT_W ? "w" : "");
	put(out, attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
}

static void put_with_slashes(struct output *out, const struct rawpmu_event *event,
			     const struct rp_side *side, bool by_name)
{
	const struct perf_event_attr *attr = event->attr;

	put(out, event->pmu);
	put_char(out, '/');
	if (by_name)
		put(out, event->name);
	else if (*event->terms)
		put(out, event->terms);
	else
		put_fields(out, side, attr);
	if (by_name && attr->config1)
		put_term(out, "config1", attr->config1);
	if (attr->sample_period)
		put_term(out, attr->freq ? "freq" : "period", attr->sample_period);
	if (*event->label) {
		put_key(out, "name='");
		put(out, event->label);
		put_char(out, '\'');
	}
	put_char(out, '/');
}

int rawpmu_event_format(const struct rawpmu_event *event, char *text, size_t size)
{
	const struct rp_side *side = event->core ? rp_side_of(event->core) : NULL;
	const struct perf_event_attr *attr = event->attr;
	bool by_name = *event->name &&
		       (rp_is_generic(attr) || attr->type == PERF_TYPE_SOFTWARE ||
			attr->type == PERF_TYPE_TRACEPOINT || attr->type == RP_DURATION_TIME);
	struct output out = { text, text + size };

	if (!size)
		return rp_fail(ENOSPC, "there is no room for the event's text");
	if (attr->type == PERF_TYPE_BREAKPOINT)
		put_breakpoint(&out, attr);
	else if (by_name && (!side || !(side->model->mixed || attr->sample_period ||
					attr->config1 || *event->label)))
		put(&out, event->name);
	else
		put_with_slashes(&out, event, side, by_name);
	if (out.at < out.end)
		put_modifiers(&out, event);
	if (out.at == out.end) {
		text[0] = '\0';
		return rp_fail(ENOSPC, "the event's text needs more than %zu bytes", size);
	}
	*out.at = '\0';
	return (int)(out.at - text);
}
