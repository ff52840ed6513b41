/* SPDX-License-Identifier: MIT */
/*
 * perf's records, under jevents' names and in the kernel's layout. With sample_id_all, more fields
 * follow each record that is not a sample.
 */
#ifndef PERF_RECORD_H
#define PERF_RECORD_H 1

#include <linux/perf_event.h>

struct perf_record_mmap {
	struct perf_event_header hdr;
	__u32 pid, tid;
	__u64 addr, len, pgoff;
	__extension__ char filename[];
};

struct perf_record_mmap2 {
	struct perf_event_header hdr;
	__u32 pid, tid;
	__u64 addr, len, pgoff;
	__u32 maj, min;
	__u64 ino, ino_generation;
	__u32 prot, flags;
	__extension__ char filename[];
};

struct perf_record_comm {
	struct perf_event_header hdr;
	__u32 pid, tid;
	__extension__ char comm[];
};

struct perf_record_fork {
	struct perf_event_header hdr;
	__u32 pid, ppid, tid, ptid;
	__u64 time;
};

struct perf_record_exit {
	struct perf_event_header hdr;
	__u32 pid, ppid, tid, ptid;
	__u64 time;
};

struct perf_record_switch {
	struct perf_event_header hdr;
};

struct perf_record_switch_cpu_wide {
	struct perf_event_header hdr;
	__u32 next_prev_pid, next_prev_tid;
};

struct perf_namespace {
	__u64 dev, inode;
};

struct perf_record_namespaces {
	struct perf_event_header hdr;
	__u32 pid, tid;
	__u64 nr_namespaces;
	__extension__ struct perf_namespace name_spaces[];
};

struct perf_record_cgroup {
	struct perf_event_header hdr;
	__u64 id;
	__extension__ char path[];
};

struct perf_record_lost {
	struct perf_event_header hdr;
	__u64 id, lost;
};

struct perf_record_lost_samples {
	struct perf_event_header hdr;
	__u64 lost;
};

/* PERF_RECORD_UNTHROTTLE too. */
struct perf_record_throttle {
	struct perf_event_header hdr;
	__u64 time, id, stream_id;
};

struct perf_record_aux {
	struct perf_event_header hdr;
	__u64 aux_offset, aux_size, flags;
};

struct perf_record_itrace_start {
	struct perf_event_header hdr;
	__u32 pid, tid;
};

struct perf_record_ksymbol {
	struct perf_event_header hdr;
	__u64 addr;
	__u32 len;
	__u16 ksym_type, flags;
	__extension__ char name[];
};

#ifndef BPF_TAG_SIZE
#define BPF_TAG_SIZE 8
#endif

struct perf_record_bpf_event {
	struct perf_event_header hdr;
	__u16 type, flags;
	__u32 id;
	__u8 tag[BPF_TAG_SIZE];
};

/* With a read_format of both times and PERF_FORMAT_ID. */
struct perf_record_read_time_id {
	struct perf_event_header hdr;
	__u32 pid, tid;
	__u64 value, time_enabled, time_running, id;
};

/* With PERF_FORMAT_GROUP as well, the times come once for all members. */
struct perf_group_member {
	__u64 value, id;
};

struct perf_record_read_time_id_group {
	struct perf_event_header hdr;
	__u32 pid, tid;
	__u64 nr, time_enabled, time_running;
	__extension__ struct perf_group_member cntr[];
};

/* Each sample is headed by the PERF_SAMPLE_ bits that produce it. */

/* IDENTIFIER, IP */
struct perf_record_sample_ip {
	struct perf_event_header hdr;
	__u64 id, ip;
};

/* IDENTIFIER, IP, TID, TIME */
struct perf_record_sample_ip_tid_time {
	struct perf_event_header hdr;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time;
};

/* IDENTIFIER, IP, TIME, CPU */
struct perf_record_sample_ip_cpu_time {
	struct perf_event_header hdr;
	__u64 id, ip, time;
	__u32 cpu, res;
};

/* IDENTIFIER, IP, ADDR, WEIGHT, DATA_SRC */
struct perf_record_sample_ip_addr {
	struct perf_event_header hdr;
	__u64 id, ip, addr, weight, data_src;
};

struct perf_sample_branch_stack {
	__u64 from, to, flags;
};

/* IDENTIFIER, IP, TIME, CPU, BRANCH_STACK */
struct perf_record_sample_ip_cpu_branch {
	struct perf_event_header hdr;
	__u64 id, ip, time;
	__u32 cpu, res;
	__u64 nr;
	__extension__ struct perf_sample_branch_stack lbr[];
};

/* IDENTIFIER, IP, TID, TIME, CALLCHAIN */
struct perf_record_sample_ip_tid_callchain {
	struct perf_event_header hdr;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time, nr;
	__extension__ __u64 ips[];
};

/* IDENTIFIER, IP, TID, TIME, and REGS_USER or REGS_INTR */
struct perf_record_sample_ip_tid_regs {
	struct perf_event_header hdr;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time, abi;
	__extension__ __u64 regs[];
};

/* IDENTIFIER, IP, TID, TIME, and READ in the format of perf_record_read_time_id_group */
struct perf_record_sample_ip_tid_regs_group {
	struct perf_event_header hdr;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time, nr, time_enabled, time_running;
	__extension__ struct perf_group_member cntr[];
};

#endif
