// SPDX-License-Identifier: MIT
/* Every read that is not inline. */
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "count/handle.h"
#include "count/part.h"
#include "count/read.h"

/* A read is spoilt only by an interrupt within its few instructions. */
#define ATTEMPTS 4

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

int rp_fail_forked(void)
{
	return rp_fail(ECHILD,
		       "this set belongs to the process that forked this one; open another");
}

int rp_read_totals(const struct rp_part *part, size_t first, size_t count,
		   struct rp_reading *totals)
{
	int err = 0;

	memset(totals, 0, count * sizeof(*totals));
	for (size_t target = 0; !err && target < part->set->nr_targets; target++)
		err = rp_part_read(part, target, first, count, totals);
	return err;
}

RAWPMU_INLINE bool read_register(const struct rawpmu_counter *counter, uint64_t *value)
{
	struct rawpmu_sample_ sample;

	if (unlikely(!rawpmu_sample_(counter, &sample)))
		return false;
	*value = sample.reg + sample.sum;
	return sample.before == sample.after;
}

uint64_t rawpmu_read_slow(const struct rawpmu_counter *counter)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the handle's layout is frozen as integers. */
	const struct rp_member *member = (const struct rp_member *)counter->reserved;
	struct rp_reading total = { 0 };
	int saved_errno;

	if (!member)
		return RAWPMU_FORKED;
	for (int attempt = 0; attempt < ATTEMPTS && rawpmu_owned_(counter); attempt++)
		if (read_register(counter, &total.value))
			return total.value;
	if (!member->part)
		return 0;

	saved_errno = errno;
	rp_read_totals(member->part, member->index, 1, &total);
	errno = saved_errno;
	return total.value;
}

/* Each member has a sequence word, and a context switch changes them all. */
RAWPMU_INLINE bool read_registers(const struct rp_part *part, uint64_t *values)
{
	const struct rp_member *members = part->set->members, *first = part->members[0];
	uint32_t sequence;

	if (!rawpmu_owned_(first->handle))
		return false;
	sequence = *first->sequence;
	for (size_t i = 0; i < part->nr_members; i++)
		if (!read_register(part->members[i]->handle, &values[part->members[i] - members]))
			return false;
	return sequence == *first->sequence;
}

static bool has_only_registers(const struct rp_part *part)
{
	for (size_t i = 0; i < part->nr_members; i++)
		if (!part->members[i]->sequence)
			return false;
	return true;
}

static int read_part(const struct rp_part *part, uint64_t *values)
{
	struct rp_reading totals[part->nr_members];
	int err;

	for (int attempt = has_only_registers(part) ? 0 : ATTEMPTS; attempt < ATTEMPTS; attempt++)
		if (read_registers(part, values))
			return 0;
	err = rp_read_totals(part, 0, part->nr_members, totals);
	for (size_t i = 0; i < part->nr_members; i++)
		values[part->members[i] - part->set->members] = totals[i].value;
	return err;
}

static __attribute__((noinline)) int read_parts(const struct rawpmu_set *set, uint64_t *values)
{
	bool forked = rp_set_is_forked(set);
	int err = 0;

	for (size_t i = 0; i < set->size; i++)
		values[i] = forked ? RAWPMU_FORKED : 0;
	if (forked)
		return rp_fail_forked();
	for (int part = RP_PARTS - 1; !err && part >= 0; part--)
		if (set->parts[part].backend)
			err = read_part(&set->parts[part], values);
	return err ? rp_fail(-err, "cannot read the counters: %s", strerror(-err)) : 0;
}

static int read_scattered(const struct rawpmu_set *set, uint64_t *values)
{
	if (likely(read_registers(&set->parts[RP_PART_ON_CORE], values)))
		return 0;
	return read_parts(set, values);
}

/* Handles that lie side by side share the module's page, and so in effect one sequence word. */
RAWPMU_INLINE int read_row(const struct rawpmu_set *set, uint64_t *values, size_t count)
{
	const struct rawpmu_counter *row = set->row;
	struct rawpmu_sample_ first = { 0 }, sample = { 0 };

	if (unlikely(!rawpmu_owned_(row)))
		return read_parts(set, values);
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++) {
		if (unlikely(!rawpmu_sample_(&row[i], &sample)))
			return read_parts(set, values);
		if (!i)
			first = sample;
#ifdef __arm__
		/* This is also how a stub tells that it lost its selection. */
		if (unlikely(sample.before != first.after))
			return read_parts(set, values);
#endif
		values[i] = sample.reg + sample.sum;
	}
	/* On arm64 the upper half is the register's index, which differs along the row. */
	return likely((uint32_t)first.before == (uint32_t)sample.after) ? 0 :
									  read_parts(set, values);
}

#define ROW_READER(name, count)                                         \
	static int name(const struct rawpmu_set *set, uint64_t *values) \
	{                                                               \
		return read_row(set, values, count);                    \
	}

ROW_READER(read_1, 1)
ROW_READER(read_2, 2)
ROW_READER(read_3, 3)
ROW_READER(read_4, 4)
ROW_READER(read_5, 5)
ROW_READER(read_6, 6)
ROW_READER(read_7, 7)
ROW_READER(read_8, 8)

void rp_choose_reader(struct rawpmu_set *set)
{
	static int (*const unrolled[])(const struct rawpmu_set *, uint64_t *) = {
		read_1, read_2, read_3, read_4, read_5, read_6, read_7, read_8,
	};
	const struct rp_part *part = &set->parts[RP_PART_ON_CORE];

	set->read_all = read_parts;
	if (part->nr_members != set->size || !has_only_registers(part))
		return;
	set->read_all = read_scattered;
	if (!part->areas->next && set->size <= ARRAY_SIZE(unrolled)) {
		set->row = part->areas->handles;
		set->read_all = unrolled[set->size - 1];
	}
}

int rawpmu_read_all(const struct rawpmu_set *set, uint64_t *values)
{
	return set->read_all(set, values);
}

int rawpmu_read_all_ordered(const struct rawpmu_set *set, uint64_t *values)
{
	int err;

	rawpmu_fence_();
	err = set->read_all(set, values);
	rawpmu_fence_();
	return err;
}
