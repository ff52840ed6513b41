/* SPDX-License-Identifier: MIT */
/*
 * jevents' sessions: lists of perf events, counted on each CPU. Functions that give an int give 0,
 * or -1 with the cause on stderr.
 */
#ifndef JSESSION_H
#define JSESSION_H 1

#include <linux/perf_event.h>
#include <stdint.h>

#include "jevents.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SE_ENABLE_ON_EXEC 1
#define SE_MEASURE_ALL 2
#define SESSION_TIMESTAMP_LEN 30

struct efd {
	int fd; /* -1 where the event is not open */
	uint64_t val[3]; /* the count, time enabled and time running */
};

struct event {
	struct event *next;
	/* A program may be built with newer kernel headers than this library was. */
	union {
		struct perf_event_attr attr;
		char room_for_attr[256];
	};
	char *event;
	bool end_group, group_leader, ingroup, uncore;
	struct event *orig; /* what this is a clone of, for another PMU or type of core; or NULL */
	int num_clones;
	struct jevent_extra extra;
	char pmu[63]; /* this and the next are not for programs */
	bool of_task;
	__extension__ struct efd efd[]; /* by CPU */
};

struct eventlist {
	struct event *eventlist, *eventlist_last;
	int num_cpus, num_sockets;
	int *socket_cpus;
};

struct session_print {
	int size; /* ignored */
	char *sep; /* between CSV fields; NULL for a semicolon */
	char *prefix; /* of each line, or NULL */
	bool merge; /* add clones to their originals */
};

struct eventlist *alloc_eventlist(void);
void free_eventlist(struct eventlist *list);

/* Appends "a,{b,c}:u,pmu/x=1,y/". A failure leaves the list as it was. */
int parse_events(struct eventlist *list, const char *events);

/* Counts everything from now on if @all, else @pid and its children from its next exec. */
int setup_events(struct eventlist *list, bool all, int pid);

/* The same on @cpus, a list such as "0,2-5" or NULL. It is enough that one event opens. */
int setup_events_cpumask(struct eventlist *list, int pid, const char *cpus, int flags);

/* One event on one CPU. An offline CPU is no error. @leader may be NULL. */
int setup_event(struct event *event, int cpu, struct event *leader, bool all, int pid);
int setup_event_flags(struct event *event, int cpu, struct event *leader, int pid, int flags);

int read_event(struct event *event, int cpu);
int read_all_events(struct eventlist *list);

/* The count times enabled over running. The second adds the clones' counts. */
uint64_t event_scaled_value(struct event *event, int cpu);
uint64_t event_scaled_value_sum(struct event *event, int cpu);

/* Totals, a line for each CPU, and the latter as CSV. @options may be NULL. */
void session_print_aggr(FILE *out, struct eventlist *list, struct session_print *options);
void session_print(FILE *out, struct eventlist *list, struct session_print *options);
void session_print_csv(FILE *out, struct eventlist *list, struct session_print *options);

void session_print_timestamp(char *text, int size, double seconds);
void print_event_list_attr(struct eventlist *list, FILE *out);

#ifdef __cplusplus
}
#endif

#endif
