/* SPDX-License-Identifier: MIT */
/*
 * jevents' interface to event names, over <rawpmu/events.h>.
 *
 * Functions that give an int give 0 or a negative value. After a name fails to resolve,
 * rawpmu_last_error() tells why. Only read_events() must not overlap other calls.
 */
#ifndef JEVENTS_H
#define JEVENTS_H 1

#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* What an attr has no room for. Release its contents with jevent_free_extra(). */
struct jevent_extra {
	char *name; /* from a name= term, or NULL */
	char *decoded; /* the event in perf's syntax */
	bool multi_pmu; /* several PMUs count it by the same code */
	glob_t pmus; /* their folders in sysfs */
	int next_pmu;
};

/* Takes events from a JSON file from now on; for NULL, from wherever rawpmu finds them. */
int read_events(const char *file);

/* These four clear @attr and fill it. All take every form of event. @extra may be NULL. */
int resolve_event(const char *name, struct perf_event_attr *attr);
int resolve_event_extra(const char *name, struct perf_event_attr *attr, struct jevent_extra *extra);
int jevent_name_to_attr(const char *name, struct perf_event_attr *attr);
int jevent_name_to_attr_extra(const char *name, struct perf_event_attr *attr,
			      struct jevent_extra *extra);

/* Adds modifiers such as "upp" to @attr. @event is only for the complaint on stderr. */
int jevents_update_qual(const char *modifiers, struct perf_event_attr *attr, const char *event);

/* A callback's strings last until it returns. A non-zero return ends the walk and is passed on. */
int walk_events(int (*fn)(void *data, char *name, char *event, char *description), void *data);
int walk_perf_events(int (*fn)(void *data, char *name, char *event, char *description), void *data);
int json_events(const char *file,
		int (*fn)(void *data, char *name, char *terms, char *description, char *pmu),
		void *data);

/* Names a code. The strings last until read_events(). @description may be NULL. */
int rmap_event(unsigned int code, char **name, char **description);

/* Each gives a string for the caller to free, or NULL. */
char *format_raw_event(struct perf_event_attr *attr, const char *name);
char *resolve_pmu(int type);
char *get_cpu_str(void);
char *get_cpu_str_type(const char *suffix, char **with_stepping);

/* Whether the PMU of "pmu/terms/" counts for a package or device. */
bool jevent_pmu_uncore(const char *event);

/* Points @attr at each instance in turn, from the first. Gives 1, then 0 at the end; or -1. */
int jevent_next_pmu(struct jevent_extra *extra, struct perf_event_attr *attr);

/* The name of an instance, which @extra keeps; NULL past the last. *@next becomes @index + 1. */
char *jevent_pmu_name(struct jevent_extra *extra, int index, int *next);

void jevent_copy_extra(struct jevent_extra *to, struct jevent_extra *from);
void jevent_free_extra(struct jevent_extra *extra);

/* The lowest online CPU of each socket, in an array for the caller to free. */
int jevents_socket_cpus(int *count, int **cpus);

void jevent_print_attr(FILE *out, struct perf_event_attr *attr);

/* The system call. A program may define its own. */
int perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group,
		    unsigned long flags);

#ifdef __cplusplus
}
#endif

#endif
