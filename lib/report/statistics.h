/* SPDX-License-Identifier: MIT */
#ifndef RP_REPORT_STATISTICS_H
#define RP_REPORT_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

/* Each takes at least one sample. Those that may write to the samples leave them in any state. */
uint64_t rp_min(const uint64_t *samples, size_t count);
uint64_t rp_mean(const uint64_t *samples, size_t count);
uint64_t rp_median(uint64_t *samples, size_t count);
double rp_deviation(const uint64_t *samples, size_t count);

/* What the standard deviation would be without outliers. */
double rp_robust_deviation(uint64_t *samples, size_t count, uint64_t median);

#endif
