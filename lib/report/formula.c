// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <math.h>
#include <rawpmu/report.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "report/formula.h"
#include "report/machine.h"
#include "base/numbers.h"
#include "util/macros.h"

#define NAME_MAX_LENGTH 255
#define MAX_HYPHENS 4 /* as in L1-dcache-prefetch-misses, with one to spare */

struct parser {
	const struct rp_formula *formula;
	struct rp_graph *graph;
	const char *at;
	int depth;
};

static const struct binary {
	const char *symbol;
	enum rp_op op;
	int precedence;
	bool negated;
} binaries[] = {
	{ "|", RP_OR, 1 },	    { "^", RP_XOR, 2 },
	{ "&", RP_AND, 3 },	    { "<=", RP_GREATER, 4, true },
	{ ">=", RP_LESS, 4, true }, { "<", RP_LESS, 4 },
	{ ">", RP_GREATER, 4 },	    { "+", RP_ADD, 5 },
	{ "-", RP_SUBTRACT, 5 },    { "*", RP_MULTIPLY, 6 },
	{ "/", RP_DIVIDE, 6 },	    { "%", RP_MODULO, 6 },
};

static int expression(struct parser *parser);

static int fail(const struct parser *parser, int err, const char *cause)
{
	return rp_fail(err, "metric %.80s, column %td: %s", parser->formula->name,
		       parser->at - parser->formula->text + 1, cause);
}

static bool in_name(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_.:#@\\", c));
}

static bool sees(struct parser *parser, const char *token)
{
	size_t length = strlen(token);

	parser->at += strspn(parser->at, " \t\r\n");
	return !strncasecmp(parser->at, token, length) &&
	       !(in_name(token[0]) && in_name(parser->at[length]));
}

static bool takes(struct parser *parser, const char *token)
{
	if (!sees(parser, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static int closed(struct parser *parser, int node)
{
	return node < 0 || takes(parser, ")") ? node : fail(parser, EINVAL, "expected ')'");
}

static int take_quoted(struct parser *parser, char *name)
{
	const char *start = parser->at + 1, *end = strchr(start, *parser->at);

	if (!end)
		return fail(parser, EINVAL, "this quote is never closed");
	if (end - start > NAME_MAX_LENGTH)
		return fail(parser, E2BIG, "the name is over 255 characters long");
	*(char *)mempcpy(name, start, end - start) = '\0';
	parser->at = end + 1;
	return 0;
}

/* Takes a name with at most @hyphens bare hyphens in it, and gives how many it had. */
static int take_name(struct parser *parser, char *name, int hyphens)
{
	const char *at = parser->at;
	bool in_terms = false;
	int length = 0, taken = 0;

	if (*at == '\'' || *at == '"')
		return take_quoted(parser, name);
	for (; *at; at++) {
		if (*at == '-' && !in_terms && taken < hyphens && isalpha((unsigned char)at[1]))
			taken++;
		else if (!in_name(*at) && !in_terms)
			break;
		if (length == NAME_MAX_LENGTH)
			return fail(parser, E2BIG, "the name is over 255 characters long");
		/* perf writes pmu/terms/ as pmu@terms@. */
		in_terms ^= *at == '@';
		at += *at == '\\' && at[1];
		name[length++] = (char)(*at == '@' ? '/' : *at);
	}
	if (!length)
		return fail(parser, EINVAL, "expected a number, a name or '('");
	name[length] = '\0';
	parser->at = at;
	return taken;
}

/* Says where the missing name stands, which only the parser knows. */
static int placed(struct parser *parser, const char *start, int node)
{
	struct parser there = { .formula = parser->formula, .at = start };

	fail(&there, ENOENT, parser->graph->nodes[parser->graph->nodes[node].missing].text);
	return rp_graph_leaf(parser->graph, RP_MISSING, rawpmu_last_error());
}

/* A hyphen joins a name wherever that makes a known one, and else subtracts. */
static int variable(struct parser *parser)
{
	const char *start = parser->at, *longest_end = NULL;
	char name[NAME_MAX_LENGTH + 1];
	int longest = -1;

	for (int hyphens = MAX_HYPHENS; hyphens >= 0; hyphens--) {
		int node;

		parser->at = start;
		hyphens = take_name(parser, name, hyphens);
		node = hyphens < 0 ? hyphens : parser->formula->lookup(parser->formula, name);
		if (node < 0 || parser->graph->nodes[node].missing < 0)
			return node;
		if (!longest_end) {
			longest = node;
			longest_end = parser->at;
		}
	}
	parser->at = longest_end;
	return placed(parser, start, longest);
}

static int function_of_two(struct parser *parser, enum rp_op op)
{
	int left = expression(parser);

	if (left < 0)
		return left;
	if (!takes(parser, ","))
		return fail(parser, EINVAL, "expected ',' and a second argument");
	return closed(parser, rp_graph_apply(parser->graph, op, left, expression(parser)));
}

static int has_event(struct parser *parser)
{
	int node = expression(parser);

	if (closed(parser, node) < 0)
		return node < 0 ? node : -EINVAL;
	return rp_graph_number(parser->graph, parser->graph->nodes[node].missing < 0);
}

static int is_cpu(struct parser *parser)
{
	char id[NAME_MAX_LENGTH + 1];
	int err = take_name(parser, id, MAX_HYPHENS);

	return closed(parser, err < 0 ? err : rp_graph_number(parser->graph, rp_machine_is(id)));
}

static bool takes_call(struct parser *parser, const char *function)
{
	const char *start = parser->at;

	if (takes(parser, function) && takes(parser, "("))
		return true;
	parser->at = start;
	return false;
}

static int number(struct parser *parser)
{
	char *end;
	double value = rp_parse_number(parser->at, &end);

	if (end == parser->at || in_name(*end) || !isfinite(value))
		return fail(parser, EINVAL, "this is not a number; write one like 2.5 or 1e9");
	parser->at = end;
	return rp_graph_number(parser->graph, value);
}

static int primary(struct parser *parser)
{
	if (takes(parser, "("))
		return closed(parser, expression(parser));
	if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
		return number(parser);
	if (takes_call(parser, "min"))
		return function_of_two(parser, RP_MIN);
	if (takes_call(parser, "max"))
		return function_of_two(parser, RP_MAX);
	if (takes_call(parser, "d_ratio"))
		return function_of_two(parser, RP_DIVIDE);
	if (takes_call(parser, "has_event"))
		return has_event(parser);
	if (takes_call(parser, "strcmp_cpuid_str"))
		return is_cpu(parser);
	return variable(parser);
}

static int signed_primary(struct parser *parser)
{
	bool negative = false;
	int node;

	while (sees(parser, "-") || sees(parser, "+"))
		negative ^= *parser->at++ == '-';
	node = primary(parser);
	if (node < 0 || !negative)
		return node;
	return rp_graph_apply(parser->graph, RP_SUBTRACT, rp_graph_number(parser->graph, 0), node);
}

static const struct binary *next_binary(struct parser *parser)
{
	for (size_t i = 0; i < ARRAY_SIZE(binaries); i++)
		if (sees(parser, binaries[i].symbol))
			return &binaries[i];
	return NULL;
}

static int operation(struct parser *parser, int least_precedence)
{
	struct rp_graph *graph = parser->graph;
	int node = signed_primary(parser);

	while (node >= 0) {
		const struct binary *binary = next_binary(parser);

		if (!binary || binary->precedence < least_precedence)
			break;
		parser->at += strlen(binary->symbol);
		node = rp_graph_apply(graph, binary->op, node,
				      operation(parser, binary->precedence + 1));
		if (binary->negated && node >= 0)
			node = rp_graph_apply(graph, RP_XOR, node, rp_graph_number(graph, 1));
	}
	return node;
}

static int conditional(struct parser *parser, int then)
{
	int condition = operation(parser, 0);

	if (condition < 0)
		return condition;
	if (!takes(parser, "else"))
		return fail(parser, EINVAL, "expected 'else'");
	return rp_graph_choose(parser->graph, then, expression(parser), condition);
}

static int expression(struct parser *parser)
{
	int node;

	if (parser->depth > RAWPMU_MAX_DEPTH)
		return fail(
			parser, E2BIG,
			"the formula is over 64 levels deep; make a part of it a metric of its own");
	parser->depth++;
	node = operation(parser, 0);
	if (node >= 0 && takes(parser, "if"))
		node = conditional(parser, node);
	parser->depth--;
	return node;
}

int rp_formula_parse(const struct rp_formula *formula)
{
	struct parser parser = { .formula = formula, .graph = formula->graph, .at = formula->text };
	int node = expression(&parser);

	if (node < 0 || !*parser.at)
		return node;
	if (*parser.at == ')')
		return fail(&parser, EINVAL, "this ')' closes nothing");
	return fail(&parser, EINVAL, "expected an operator such as + - * /");
}
