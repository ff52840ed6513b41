// SPDX-License-Identifier: MIT
/* From facts to findings, each with its cure. Programs may rely on the findings' ids. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "doctor.h"
#include "support.h"

#define INSTALL_HEADERS "sudo apt install linux-headers-$(uname -r) && "
#define LOAD "sudo modprobe rawpmu"
#define DKMS(action) "sudo dkms " action " --force rawpmu/" RAWPMU_VERSION " && "
#define REBUILD DKMS("build") DKMS("install")

static struct finding *__attribute__((format(printf, 4, 5)))
note(struct examination *examination, const char *id, const char *cure, const char *format, ...)
{
	struct finding *finding;
	va_list args;

	examination->findings = room_for(examination->findings, examination->nr_findings,
					 sizeof(*finding));
	finding = &examination->findings[examination->nr_findings++];
	*finding = (struct finding){ .id = id, .is_advice = examination->healthy };
	snprintf(finding->cure, sizeof(finding->cure), "%s", cure);
	va_start(args, format);
	vsnprintf(finding->text, sizeof(finding->text), format, args);
	va_end(args);
	return finding;
}

static void check_pmu(struct examination *examination)
{
	if (examination->facts.is_virtual)
		note(examination, "vm-without-pmu",
		     "on the host: qemu -cpu host,pmu=on, or <pmu state='on'/> in libvirt; in a cloud, a machine type with a PMU",
		     "This virtual machine has no PMU, so only software events such as task-clock count.");
	else
		note(examination, "no-pmu", "rawpmu stat -e task-clock,page-faults COMMAND",
		     "This CPU has no PMU that rawpmu knows, so only software events count.");
}

static void check_signature(struct examination *examination)
{
	const struct facts *facts = &examination->facts;
	char cure[TEXT_SIZE];

	snprintf(cure, sizeof(cure), "%ssudo mokutil --import %s, then reboot and enrol the key",
		 facts->module_unsigned ? REBUILD : "", facts->signing_key);
	note(examination, facts->module_unsigned ? "module-unsigned" : "module-key", cure,
	     "The kernel loads only signed modules, as under Secure Boot. %s",
	     facts->module_unsigned ? "rawpmu.ko is unsigned." :
				      "It rejects rawpmu.ko until it knows DKMS's key.");
}

static void check_unloaded_module(struct examination *examination)
{
	const struct facts *facts = &examination->facts;
	bool mixed = sizeof(long) == 4 && !strcmp(facts->system.machine, "aarch64");

	if (facts->module_file == MODULE_INSTALLED)
		note(examination, "module-not-loaded", LOAD, "The module is not loaded.");
	else if (facts->module_file == MODULE_FOR_OTHER_KERNEL)
		note(examination, "module-for-other-kernel",
		     facts->has_headers ? "sudo dkms autoinstall && " LOAD :
					  INSTALL_HEADERS "sudo dkms autoinstall && " LOAD,
		     "The module was built for Linux %s, and this is %s.", facts->module_kernel,
		     facts->system.release);
	else
		note(examination, "module-not-loaded",
		     facts->has_headers ? "in rawpmu's source: sudo make dkms-install && " LOAD :
					  "in rawpmu's source: " INSTALL_HEADERS
					  "sudo make dkms-install && " LOAD,
		     "The module is not loaded, nor installed.");
	if (facts->signatures_required)
		check_signature(examination);
	if (mixed && facts->module_file != MODULE_INSTALLED)
		note(examination, "kernel-is-64-bit",
		     "install a 64-bit system, or cross-build: make modules ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-",
		     "This is a 32-bit program on a 64-bit kernel, whose modules need a 64-bit compiler.");
}

static void check_device(struct examination *examination)
{
	const struct facts *facts = &examination->facts;

	if (facts->device_error == EACCES)
		note(examination, "no-permission",
		     "sudo usermod -aG rawpmu $USER, then log in again",
		     "You may not open /dev/rawpmu, which is for root and the group rawpmu.");
	else if (facts->device_error)
		note(examination, "no-device",
		     "in a container: docker run --device /dev/rawpmu ...",
		     "The module is loaded, but /dev/rawpmu cannot be used: %s.",
		     strerror(facts->device_error));
	if (facts->module_answers && !(facts->status.flags & RAWPMU_STATUS_SETS))
		note(examination, "no-tracepoints",
		     "sudo rawpmu access all, for bare reads; or a kernel with CONFIG_TRACEPOINTS",
		     "This kernel has no tracepoints, so the module cannot count a thread.");
}

static void check_holder(struct examination *examination)
{
	const struct facts *facts = &examination->facts;
	const char *holder = facts->module_answers ? facts->status.holder : "";

	if (!strcmp(holder, "program"))
		note(examination, "pmu-programmed", "sudo rawpmu program --clear",
		     "Free-running counters are programmed, which keeps sets and perf off the PMU.");
	if (!strcmp(holder, "perf"))
		note(examination, "pmu-held-by-perf",
		     "stop the profiler; 'sudo ls -l /proc/*/fd | grep perf_event' shows its files",
		     "perf is using the PMU, so the module keeps off it.");
	if (!strcmp(holder, "nmi-watchdog") || (facts->watchdog == 1 && facts->has_perf_driver))
		note(examination, "nmi-watchdog", "sudo sysctl kernel.nmi_watchdog=0",
		     "The NMI watchdog holds a counter on every CPU, and keeps the module off the PMU.");
}

static void check_perf(struct examination *examination)
{
	const struct facts *facts = &examination->facts;

	if (!facts->has_perf_driver) {
		if (facts->lacks_pmu_node)
			note(examination, "no-pmu-node",
			     LOAD ", which needs none; or add a pmu node to the device tree",
			     "The device tree has no PMU node, so perf cannot count here.")
				->is_advice |= facts->module_loaded;
		return;
	}
	if (facts->paranoid > 2 && !facts->is_root)
		note(examination, "perf-event-paranoid", "sudo sysctl kernel.perf_event_paranoid=2",
		     "kernel.perf_event_paranoid is %ld, which keeps ordinary users from perf.",
		     facts->paranoid);
	if (facts->user_access == 0)
		note(examination, "perf-user-access", "sudo sysctl kernel.perf_user_access=1",
		     "kernel.perf_user_access is 0, so each read through perf is a system call.")
			->is_advice = true;
	if (facts->rdpmc == 0)
		note(examination, "rdpmc-off",
		     "echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc",
		     "perf's rdpmc switch is 0, so each read through perf is a system call.")
			->is_advice = true;
}

static const struct trial *find_failed_trial(const struct examination *examination)
{
	for (size_t i = 0; i < examination->nr_trials; i++) {
		const struct trial *trial = &examination->trials[i];

		if (trial->increment == FAILED || trial->loop == FAILED || trial->cycles == FAILED)
			return trial;
	}
	return NULL;
}

static void check_trials(struct examination *examination)
{
	const struct trial *trial = find_failed_trial(examination);

	if (!trial)
		return;
	if (trial->increment == FAILED || trial->cycles == FAILED || !trial->loop_count)
		note(examination, "not-counting",
		     examination->facts.is_virtual ?
			     "on the host: qemu -cpu host,pmu=on; under emulation, -icount shift=0" :
			     "have the firmware or the device tree's pmu node enable non-invasive debug",
		     "CPU %d's counters are present but not counting%s. Arm cores block events while the debug-enable signals DBGEN and NIDEN are off, and emulators count few events.",
		     trial->cpu, trial->cycles == PASSED ? " events, though cycles advance" : "");
	else
		note(examination, "miscounting", "report a bug, with 'rawpmu doctor --json'",
		     "CPU %d counted a loop of %d instructions as %lld.", trial->cpu,
		     LOOP_INSTRUCTIONS, (long long)trial->loop_count);
}

static void check_event_files(struct examination *examination)
{
	const struct facts *facts = &examination->facts;

	if (facts->imported < 0)
		note(examination, "event-files-damaged", "rawpmu events update", "%s",
		     facts->import_error)
			->is_advice = true;
	else if (!facts->imported)
		note(examination, "no-event-files", "rawpmu events update",
		     "There are no event files for this CPU, so only the built-in names are known.")
			->is_advice = true;
}

static void explain_the_rest(struct examination *examination)
{
	for (size_t i = 0; i < examination->nr_findings; i++)
		if (!examination->findings[i].is_advice)
			return;
	for (size_t i = 0; i < examination->nr_trials; i++) {
		if (!examination->trials[i].backend) {
			note(examination, "cannot-open",
			     "rawpmu stat -v -e cycles true, for details", "%s",
			     examination->trials[i].error);
			return;
		}
	}
}

void diagnose(struct examination *examination)
{
	const struct facts *facts = &examination->facts;

	/* No other cure would help. */
	if (facts->lacks_pmu && !examination->healthy) {
		check_pmu(examination);
		return;
	}
	check_trials(examination);
	if (facts->module_loaded)
		check_device(examination);
	else
		check_unloaded_module(examination);
	check_holder(examination);
	check_perf(examination);
	explain_the_rest(examination);
	check_event_files(examination);
}
