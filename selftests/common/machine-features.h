/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What this machine can do, found out from the machine itself where that is possible. The rest is
 * declared in $RAWPMU_FEATURES, as words such as "exact no-pmu", which override any finding.
 */
#ifndef SELFTESTS_MACHINE_FEATURES_H
#define SELFTESTS_MACHINE_FEATURES_H

#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define FEATURE_PMUS "/sys/bus/event_source/devices/"

static inline bool has_feature(const char *name);

static inline bool feature_path(const char *pattern)
{
	glob_t paths;
	bool found = !glob(pattern, 0, NULL, &paths);

	globfree(&paths);
	return found;
}

/* Whether a line of the file holds both @key and @text. */
static inline bool feature_line(const char *path, const char *key, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char line[4096];

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = strstr(line, key) && strstr(line, text);
	fclose(file);
	return found;
}

static inline bool feature_listed(const char *list, const char *prefix, const char *name)
{
	char padded[1024], word[64];

	snprintf(padded, sizeof(padded), " %s ", list ? list : "");
	snprintf(word, sizeof(word), " %s%s ", prefix, name);
	return strstr(padded, word);
}

static inline bool feature_kernel_is(const char *machine)
{
	struct utsname system;

	return !uname(&system) && !strncmp(system.machine, machine, strlen(machine));
}

static inline bool feature_x86(void)
{
	return feature_kernel_is("x86_64");
}

static inline bool feature_intel(void)
{
	return feature_x86() && feature_line("/proc/cpuinfo", "vendor_id", "GenuineIntel");
}

static inline bool feature_skylake(void)
{
	return feature_intel() && feature_line("/proc/cpuinfo", "model\t", ": 85");
}

static inline bool feature_amd(void)
{
	return feature_x86() && feature_line("/proc/cpuinfo", "vendor_id", "AuthenticAMD");
}

static inline bool feature_arm64(void)
{
	return feature_kernel_is("aarch64");
}

static inline bool feature_arm(void)
{
	return feature_arm64() || feature_kernel_is("arm");
}

/* A 32-bit kernel calls every core ARMv7, but the CRC instructions came with ARMv8. */
static inline bool feature_armv7(void)
{
	return feature_arm() && !feature_arm64() &&
	       !feature_line("/proc/cpuinfo", "Features", "crc32");
}

static inline bool feature_armv8(void)
{
	return feature_arm() && !feature_armv7();
}

static inline bool feature_compat(void)
{
	return feature_arm64() && sizeof(long) == 4;
}

/* Only Intel tells user space whether there is a PMU. */
static inline bool feature_pmu(void)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx, edx;

	if (feature_intel())
		return __get_cpuid(0xa, &eax, &ebx, &ecx, &edx) && (eax & 0xff);
#endif
	return true;
}

static inline bool feature_hybrid(void)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (edx & (1 << 15));
#else
	return feature_path("/sys/bus/event_source/devices/arm*_1");
#endif
}

static inline bool feature_perf(void)
{
	return feature_path(FEATURE_PMUS "cpu*") || feature_path(FEATURE_PMUS "armv[789]*");
}

static inline bool feature_perf_reads(void)
{
	return feature_perf() &&
	       (feature_x86() || feature_path(FEATURE_PMUS "arm*/format/rdpmc")) &&
	       !(feature_arm() && !feature_arm64());
}

static inline bool feature_smp(void)
{
	return feature_path("/sys/devices/system/cpu/cpu1/topology");
}

static inline bool feature_watchdog(void)
{
	struct stat file;

	return feature_x86() && feature_perf() && !stat("/proc/sys/kernel/nmi_watchdog", &file) &&
	       (file.st_mode & S_IWUSR);
}

/* Nobody wants a test to suspend a real machine unasked. */
static inline bool feature_suspend(void)
{
	return has_feature("emulated") && feature_line("/sys/power/mem_sleep", "deep", "") &&
	       feature_path("/sys/class/rtc/rtc0/wakealarm");
}

static inline bool feature_perf_events(void)
{
	return feature_path("/proc/sys/kernel/perf_event_paranoid");
}

static inline bool feature_tracepoints(void)
{
	return feature_path("/sys/kernel/tracing/events/sched");
}

static inline bool feature_kprobes(void)
{
	return feature_path("/sys/kernel/debug/kprobes");
}

static inline bool feature_faults(void)
{
	return feature_path("/proc/self/fail-nth");
}

static const struct feature {
	const char *name;
	bool (*found)(void); /* NULL where it can only be declared */
} machine_features[] = {
	{ "x86", feature_x86 },
	{ "intel", feature_intel },
	{ "skylake", feature_skylake }, /* the server, or one of its successors by that number */
	{ "amd", feature_amd },
	{ "arm", feature_arm },
	{ "armv7", feature_armv7 }, /* the core */
	{ "armv8", feature_armv8 }, /* the core, under either kind of kernel */
	{ "arm64", feature_arm64 }, /* the kernel */
	{ "compat", feature_compat }, /* this is a 32-bit program on a 64-bit kernel */
	{ "smp", feature_smp },
	{ "hybrid", feature_hybrid }, /* cores of more than one type */
	{ "pmu", feature_pmu },
	{ "perf", feature_perf }, /* a perf driver is bound to the PMU */
	{ "perf-reads", feature_perf_reads }, /* it can let programs read the registers */
	{ "watchdog", feature_watchdog }, /* the NMI watchdog can be turned on */
	{ "suspend", feature_suspend }, /* to RAM, until an RTC alarm */
	{ "perf-events", feature_perf_events },
	{ "tracepoints", feature_tracepoints },
	{ "kprobes", feature_kprobes },
	{ "faults", feature_faults }, /* the kernel's allocations can be made to fail */
	{ "emulated", NULL },
	{ "exact", NULL }, /* the same code always counts the same instructions */
	{ "frozen", NULL }, /* the PMU has registers but never counts */
	{ "model", NULL }, /* the x86 PMU of selftests/vm/qemu, with its event rates */
	{ "msr-faults", NULL }, /* Intel's extra registers fault */
	{ "watchpoints", NULL }, /* perf can sample with them */
	{ NULL, NULL },
};

/* Whether the machine has the feature NAME, or for "no-NAME", lacks it. */
static inline bool has_feature(const char *name)
{
	const char *declared = getenv("RAWPMU_FEATURES");

	if (!strncmp(name, "no-", 3))
		return !has_feature(name + 3);
	for (const struct feature *feature = machine_features; feature->name; feature++) {
		if (strcmp(feature->name, name) != 0)
			continue;
		if (feature_listed(declared, "no-", name))
			return false;
		return feature_listed(declared, "", name) || (feature->found && feature->found());
	}
	fprintf(stderr, "# there is no feature called \"%s\"\n", name);
	abort();
}

#endif
