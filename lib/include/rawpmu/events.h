/* SPDX-License-Identifier: MIT */
/*
 * Events by name, both ways, for this machine or any other. Nothing here needs the module.
 *
 * A model is a CPU's core types with the events known for them. NULL stands for this machine, as
 * it was at first use. Any number of threads may use one model at once.
 *
 * What a callback is given lives until it returns, and may gain members at its end. A non-zero
 * return from a callback ends the call, which then returns that value.
 */
#ifndef RAWPMU_EVENTS_H
#define RAWPMU_EVENTS_H

#include <rawpmu/api.h>

struct perf_event_attr;
struct rawpmu_model;

/**
 * struct rawpmu_core_type - one type of core
 * @name: as in "cortex-a53", "sapphirerapids" or "alderlake-e"; @id where it has no name
 * @id: perf's id of the CPU, as in "GenuineIntel-6-8F-8" or "0x00000000410fd034"
 * @pmu: the kernel's name for its PMU, or the usual one where it has no driver
 * @hardware_id: MIDR on Arm, CPUID leaf 0x1A on Intel's hybrid parts, otherwise 0
 * @libpfm: libpfm4's name for its PMU, as in "skx"; or ""
 */
struct rawpmu_core_type {
	const char *name;
	const char *id;
	const char *pmu;
	uint32_t hardware_id;
	const char *libpfm;
};

/* Where an event's name comes from. */
#define RAWPMU_EVENT_GENERIC 0x001u /* perf's hardware, cache and software names */
#define RAWPMU_EVENT_BUILTIN 0x002u
#define RAWPMU_EVENT_IMPORTED 0x004u /* a vendor's file */
#define RAWPMU_EVENT_KERNEL 0x008u /* an alias in sysfs */
#define RAWPMU_EVENT_SOURCES 0x00fu
/* The running kernel has its PMU. Without this, the type in its attr is only the usual one. */
#define RAWPMU_EVENT_PRESENT 0x010u
/* It counts for a package or device: open it with pid -1 on each of its @cpus. */
#define RAWPMU_EVENT_UNCORE 0x020u
/* Only the kernel knows its @code. If it is a generic event, its attr is valid all the same. */
#define RAWPMU_EVENT_NO_CODE 0x040u
#define RAWPMU_EVENT_DEPRECATED 0x080u
/* No other event may use a general counter meanwhile. */
#define RAWPMU_EVENT_ALONE 0x100u
/* It has the modifier P: raise precise_ip in its attr as far as the kernel allows. */
#define RAWPMU_EVENT_MOST_PRECISE 0x200u

/**
 * struct rawpmu_event - an event as one PMU counts it
 * @name: as its source spells it, without modifiers; "" for a raw code or bare terms
 * @label: the value of a name= term, or ""
 * @description: a sentence or two, or ""; rawpmu_encode() does not look it up
 * @details: the vendor's longer text, or ""; likewise
 * @warning: why this core miscounts it, so that rawpmu_open() refuses it; or NULL
 * @pmu: as in "cpu", "cpu_atom", "software" or "uncore_cha_3"
 * @terms: for an event off the core, its fields, as in "event=0x35,umask=0x1"; otherwise ""
 * @cpus: for an uncore event, the CPUs to open it on, as in "0,56"; otherwise ""
 * @core: the type of core that counts it, or NULL for other PMUs
 * @attr: for perf_event_open(), with the modifiers applied. Its size member is the library's
 *	sizeof, which may differ from yours: copy the lesser
 * @code: the hardware's code. It is the config in @attr, except for generic names
 * @counters: the counters that can count it. Bit n is general counter n, bit 32 + n Intel's fixed
 *	counter n, and on Arm bit 31 the cycle counter. 0 if it is not for direct programming
 * @period: the vendor's suggested sampling period, or 0. @attr has one only from a period= term
 * @flags: RAWPMU_EVENT_GENERIC and the other RAWPMU_EVENT_ flags
 * @caveat: why it may not count what was meant, though it opens; or NULL
 */
struct rawpmu_event {
	const char *name;
	const char *label;
	const char *description;
	const char *details;
	const char *warning;
	const char *pmu;
	const char *terms;
	const char *cpus;
	const struct rawpmu_core_type *core;
	const struct perf_event_attr *attr;
	uint64_t code;
	uint64_t counters;
	uint64_t period;
	uint32_t flags;
	const char *caveat;
};

typedef int rawpmu_event_fn(void *arg, const struct rawpmu_event *event);

enum rawpmu_dialect {
	RAWPMU_DIALECT_PERF, /* MetricExpr: events by name, with \ escapes, pmu@terms@, #constants */
	RAWPMU_DIALECT_INTEL, /* Formula: Python's arithmetic over aliases */
};

/**
 * struct rawpmu_alias - a variable in a metric's formula
 * @alias: its name there; NULL ends a list
 * @name: the event or constant that it stands for
 */
struct rawpmu_alias {
	const char *alias;
	const char *name;
};

/* With SMT on, it is right only for the sum of all of a core's CPUs. */
#define RAWPMU_METRIC_WHOLE_CORES 0x1u
/* It is right only for CPUs, and not for a task. */
#define RAWPMU_METRIC_CPUS 0x2u
/* Its constant SYSTEM_TSC_FREQ is not a rate, but the ticks that passed during the count. */
#define RAWPMU_METRIC_TSC_TICKS 0x4u
/* On a hybrid, it is defined once for all types of core together. */
#define RAWPMU_METRIC_ALL_CORE_TYPES 0x8u

/**
 * struct rawpmu_vendor_metric - a metric as a vendor defines it
 * @name: as in "tma_retiring"
 * @description: or ""
 * @groups: names separated by semicolons, or "". A node of the top-down tree is in the group
 *	"PARENT_group"
 * @unit: Intel's UnitOfMeasure, or perf's ScaleUnit with its leading factor ("100%"); or ""
 * @formula: the text
 * @events: the events' aliases; an empty list in perf's dialect
 * @constants: the constants' aliases, likewise
 * @core: the type of core that it is for
 * @dialect: an enum rawpmu_dialect
 * @flags: RAWPMU_METRIC_WHOLE_CORES and the other RAWPMU_METRIC_ flags
 */
struct rawpmu_vendor_metric {
	const char *name;
	const char *description;
	const char *groups;
	const char *unit;
	const char *formula;
	const struct rawpmu_alias *events;
	const struct rawpmu_alias *constants;
	const struct rawpmu_core_type *core;
	uint32_t dialect;
	uint32_t flags;
};

/**
 * rawpmu_model_open() - open a CPU's events
 * @model: receives the model, or NULL on failure
 * @name: perf's id ("GenuineIntel-6-55-4", "0x410fd030") or a name ("cortex-a53"), with "/cpu_atom"
 *	or "/cpu_core" for one core type of a hybrid; NULL for this machine
 * @file: a JSON file of events to use in place of the imported ones, or NULL
 *
 * Return: 0; -ENOENT for an unknown name or a missing file, -EINVAL for a broken file.
 */
RAWPMU_API int rawpmu_model_open(struct rawpmu_model **model, const char *name, const char *file);

/**
 * rawpmu_model_open_core() - open the events of one of this machine's core types
 * @model: receives the model, or NULL on failure
 * @hardware_id: as the module reports it: MIDR, CPUID leaf 0x1A, or 0
 *
 * Return: 0, or a negative errno if memory or descriptors have run out.
 */
RAWPMU_API int rawpmu_model_open_core(struct rawpmu_model **model, uint32_t hardware_id);

/**
 * rawpmu_model_close() - free a model
 * @model: or NULL, for nothing
 */
RAWPMU_API void rawpmu_model_close(struct rawpmu_model *model);

/**
 * rawpmu_model_core() - describe one of a model's core types
 * @model: or NULL for this machine
 * @index: from 0; every model has at least one
 *
 * Return: the type, which lives as long as the model, or NULL past the last.
 */
RAWPMU_API const struct rawpmu_core_type *rawpmu_model_core(const struct rawpmu_model *model,
							    unsigned int index);

/**
 * rawpmu_core_of_cpu() - tell which type of core one of this machine's CPUs is
 * @cpu: its number
 *
 * Return: the type's index for rawpmu_model_core(), or -ESRCH if there is no such CPU.
 */
RAWPMU_API int rawpmu_core_of_cpu(unsigned int cpu);

/**
 * rawpmu_events_split() - take a list such as "a,{b,c}:u,pmu/x=1,y/" apart
 * @list: the list
 * @fn: is given each event with its group's modifiers merged in; joined is non-zero for one that
 *	is in braces with the event before
 * @arg: for @fn
 *
 * Return: 0, or -EINVAL for a malformed list.
 */
RAWPMU_API int rawpmu_events_split(const char *list,
				   int (*fn)(void *arg, const char *event, int joined), void *arg);

/**
 * rawpmu_encode() - resolve one event
 * @model: or NULL for this machine
 * @event: in perf's, libpfm4's or jevents' syntax
 * @fn: is called once for each core type that has the event, each instance of its PMU, or each
 *	tracepoint that a pattern matches
 * @arg: for @fn
 *
 * Return: 0; -ENOENT for an unknown name, -EOPNOTSUPP for one that this CPU lacks, -EINVAL for
 * bad syntax or a value too wide for its field, -EBADMSG for a damaged store.
 */
RAWPMU_API int rawpmu_encode(const struct rawpmu_model *model, const char *event,
			     rawpmu_event_fn *fn, void *arg);

/**
 * rawpmu_decode() - find every name of a core event's code
 * @model: or NULL for this machine
 * @config: the code, or a whole event-select value: its privilege and enable bits are ignored
 * @config1: the extra register's value, or NULL to match any
 * @fn: is called for each match: the vendor's names first and perf's generic ones last
 * @arg: for @fn
 *
 * Return: 0, or -ENOENT if no name has that code.
 */
RAWPMU_API int rawpmu_decode(const struct rawpmu_model *model, uint64_t config,
			     const uint64_t *config1, rawpmu_event_fn *fn, void *arg);

/**
 * rawpmu_events_walk() - visit the known events, in no set order
 * @model: or NULL for this machine
 * @sources: RAWPMU_EVENT_SOURCES, or some of its bits
 * @fn: is called once for each name and core type. An imported uncore event comes once, with its
 *	PMU's name lacking an instance number; a kernel alias comes once for each PMU that has it.
 *	An imported event's name lasts as long as @model
 * @arg: for @fn
 *
 * Return: 0, or -EBADMSG for a damaged store.
 */
RAWPMU_API int rawpmu_events_walk(const struct rawpmu_model *model, uint32_t sources,
				  rawpmu_event_fn *fn, void *arg);

/**
 * rawpmu_event_format() - write an event in perf's syntax, by fields
 * @event: as given to a callback
 * @text: receives a string such as "cpu/event=0xc4,umask=0x20/u", or a generic name
 * @size: of @text; 4096 is always enough
 *
 * Return: the string's length, or -ENOSPC.
 */
RAWPMU_API int rawpmu_event_format(const struct rawpmu_event *event, char *text, size_t size);

/**
 * rawpmu_vendor_metrics() - visit the imported metrics
 * @model: or NULL for this machine
 * @name: the one to find, in any letter case, or NULL for all
 * @fn: is called once for each metric and core type. A metric's name lasts as long as @model
 * @arg: for @fn
 *
 * Return: 0; -ENOENT if there is no metric called @name, -EBADMSG for a damaged store.
 */
RAWPMU_API int rawpmu_vendor_metrics(const struct rawpmu_model *model, const char *name,
				     int (*fn)(void *arg,
					       const struct rawpmu_vendor_metric *metric),
				     void *arg);

/**
 * struct rawpmu_table - one imported file
 * @name: as in "intel/SKX/events/skylakex_core.json"
 * @version: the vendor's, or ""
 * @cpus: the names of the CPUs that it is for, with commas between
 * @store: the path of the store that holds it
 * @core_events: how many it defines
 * @uncore_events: likewise
 * @metrics: likewise
 */
struct rawpmu_table {
	const char *name;
	const char *version;
	const char *cpus;
	const char *store;
	uint32_t core_events;
	uint32_t uncore_events;
	uint32_t metrics;
};

typedef int rawpmu_table_fn(void *arg, const struct rawpmu_table *table);

#define RAWPMU_IMPORT_SYSTEM 0x1u /* into the system-wide store, and not the user's */
#define RAWPMU_IMPORT_REPLACE 0x2u /* forget earlier imports */

/**
 * struct rawpmu_import - what to import
 * @size: sizeof this struct
 * @paths: folders, and files of JSON or CSV, up to a NULL
 * @model: the CPU to take from a folder, and that a file is for. With NULL, every CPU is taken, and
 *	a file that does not tell its CPU is for this machine
 * @fetch: or NULL. With it, @paths are URLs. It returns 0 and a body that the library will free(),
 *	-ENOENT where there is none, or another error, which ends the import
 * @note: or NULL; is called with each warning for the user
 * @done: or NULL; is given each new table once the store is written
 * @arg: for those three
 * @flags: RAWPMU_IMPORT_SYSTEM, RAWPMU_IMPORT_REPLACE, both or 0
 */
struct rawpmu_import {
	size_t size;
	const char *const *paths;
	const struct rawpmu_model *model;
	int (*fetch)(void *arg, const char *url, char **body, size_t *length);
	void (*note)(void *arg, const char *text);
	rawpmu_table_fn *done;
	void *arg;
	uint64_t flags;
};

/**
 * rawpmu_events_import() - add vendors' files to the store
 * @import: what to import
 *
 * The store changes all at once or not at all. An entry that cannot be read is left out, with a
 * note. A model that has been used keeps the old events.
 *
 * Return: 0; -ENOENT if no events were found, -EINVAL for a broken file, -EFBIG for one over 64 MiB.
 */
RAWPMU_API int rawpmu_events_import(const struct rawpmu_import *import);

/**
 * rawpmu_events_tables() - check and visit the tables in the stores that this user sees
 * @fn: is called for each
 * @arg: for @fn
 *
 * Return: 0, or -EBADMSG for a damaged store.
 */
RAWPMU_API int rawpmu_events_tables(rawpmu_table_fn *fn, void *arg);

#endif
