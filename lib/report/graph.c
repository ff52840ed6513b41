// SPDX-License-Identifier: MIT
#include <math.h>
#include <rawpmu.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "report/graph.h"

static int nr_operands(enum rp_op op)
{
	return op == RP_CHOOSE ? 3 : op >= RP_ADD ? 2 : 0;
}

static int append(struct rp_graph *graph, struct rp_node node)
{
	int position = graph->nr_nodes;

	if (position == RP_MAX_NODES)
		return rp_fail(E2BIG, "the metrics have over %d terms; ask for fewer",
			       RP_MAX_NODES);
	if (!(position & (position - 1))) {
		void *nodes = reallocarray(graph->nodes, position ? 2 * position : 1, sizeof(node));

		if (!nodes)
			return rp_no_memory();
		graph->nodes = nodes;
	}
	node.missing = node.op == RP_MISSING ? position : -1;
	for (int i = 0; i < nr_operands(node.op) && node.missing < 0; i++)
		node.missing = graph->nodes[node.operands[i]].missing;
	graph->nodes[position] = node;
	return graph->nr_nodes++;
}

static double compute(enum rp_op op, double left, double right)
{
	if (isnan(left) || isnan(right))
		return NAN;
	switch (op) {
	case RP_ADD:
		return left + right;
	case RP_SUBTRACT:
		return left - right;
	case RP_MULTIPLY:
		return left * right;
	case RP_DIVIDE:
		return right != 0 ? left / right : NAN;
	case RP_MODULO:
		return fmod(left, right);
	case RP_LESS:
		return left < right;
	case RP_GREATER:
		return left > right;
	case RP_AND:
		return left != 0 && right != 0;
	case RP_OR:
		return left != 0 || right != 0;
	case RP_XOR:
		return (left != 0) != (right != 0);
	case RP_MIN:
		return fmin(left, right);
	default:
		return fmax(left, right);
	}
}

int rp_graph_number(struct rp_graph *graph, double value)
{
	return append(graph, (struct rp_node){ .op = RP_NUMBER, .value = value });
}

int rp_graph_leaf(struct rp_graph *graph, enum rp_op op, const char *text)
{
	int node = append(graph, (struct rp_node){ .op = op, .value = NAN });

	if (node < 0)
		return node;
	graph->nodes[node].text = strdup(text);
	if (graph->nodes[node].text)
		return node;
	graph->nr_nodes--;
	return rp_no_memory();
}

int rp_graph_apply(struct rp_graph *graph, enum rp_op op, int left, int right)
{
	const struct rp_node *nodes = graph->nodes;

	if (left < 0 || right < 0)
		return left < 0 ? left : right;
	if (nodes[left].op == RP_NUMBER && nodes[right].op == RP_NUMBER)
		return rp_graph_number(graph, compute(op, nodes[left].value, nodes[right].value));
	return append(graph, (struct rp_node){ .op = op, .operands = { left, right } });
}

/* A condition that is known now keeps the other branch's events off the counters. */
int rp_graph_choose(struct rp_graph *graph, int then, int otherwise, int condition)
{
	const struct rp_node *nodes = graph->nodes;

	if (then < 0 || otherwise < 0 || condition < 0)
		return then < 0 ? then : condition < 0 ? condition : otherwise;
	if (nodes[condition].op == RP_NUMBER && !isnan(nodes[condition].value))
		return nodes[condition].value != 0 ? then : otherwise;
	return append(graph, (struct rp_node){ .op = RP_CHOOSE,
					       .operands = { then, otherwise, condition } });
}

int rp_graph_copy(struct rp_graph *graph, int node, const int *copies)
{
	struct rp_node copy = graph->nodes[node];

	for (int i = 0; i < nr_operands(copy.op); i++)
		copy.operands[i] = copies[copy.operands[i]];
	return append(graph, copy);
}

void rp_graph_mark(const struct rp_graph *graph, bool *needed)
{
	for (int node = graph->nr_nodes - 1; node >= 0; node--)
		for (int i = 0; needed[node] && i < nr_operands(graph->nodes[node].op); i++)
			needed[graph->nodes[node].operands[i]] = true;
}

static void evaluate(struct rp_node *node, const struct rp_node *nodes)
{
	const struct rp_node *left = &nodes[node->operands[0]], *right = &nodes[node->operands[1]];

	if (node->op == RP_CHOOSE) {
		const struct rp_node *condition = &nodes[node->operands[2]];

		right = condition->value != 0 ? left : right;
		left = condition;
		node->value = isnan(condition->value) ? NAN : right->value;
	} else {
		node->value = compute(node->op, left->value, right->value);
	}
	node->quality = left->quality > right->quality ? left->quality : right->quality;
	node->reason = left->quality > right->quality ? left->reason : right->reason;
	node->mode = left->mode | right->mode;
	node->uncounted = left->uncounted ?: right->uncounted;
}

void rp_graph_evaluate(struct rp_graph *graph)
{
	for (int node = 0; node < graph->nr_nodes; node++)
		if (nr_operands(graph->nodes[node].op))
			evaluate(&graph->nodes[node], graph->nodes);
}

void rp_graph_free(struct rp_graph *graph)
{
	for (int node = 0; node < graph->nr_nodes; node++)
		free(graph->nodes[node].text);
	free(graph->nodes);
}
