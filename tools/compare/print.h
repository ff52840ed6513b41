/* SPDX-License-Identifier: MIT */
/* Prints the judged rows to stdout. */
#ifndef TOOLS_COMPARE_PRINT_H
#define TOOLS_COMPARE_PRINT_H

#include "judge.h"

void print_comparison(const struct judgement *rows, size_t count);
void print_comparison_json(const struct judgement *rows, size_t count, enum verdict verdict);

#endif
