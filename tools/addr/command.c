// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdlib.h>

#include "command.h"
#include "options.h"
#include "output-file.h"
#include "support.h"

static const char help[] =
	"Usage: rawpmu addr [OPTION]... -- COMMAND [ARGUMENT]...\n"
	"  or:  rawpmu addr [OPTION]... -p PID | -a | -C LIST  [-- sleep SECONDS]\n"
	"  or:  rawpmu addr [OPTION]... --workload PATTERN\n"
	"  or:  rawpmu addr [OPTION]... LIBRARY.so\n"
	"Show which data addresses are used, from the best source that this machine has.\n"
	"\n"
	"Targets:\n"
	"  -p, --pid PID       a running process, until it or COMMAND ends, or Ctrl-C\n"
	"  -a, --all-cpus      everything that runs\n"
	"  -C, --cpu LIST      everything that runs on CPUs such as 0,2-5\n"
	"  --workload PATTERN  stride, random, hot or chase, run by rawpmu_addr.ko\n"
	"  LIBRARY.so          its test_load(), after its test_init()\n"
	"\n"
	"Sampling:\n"
	"  --source NAME       pebs, ibs, spe, watchpoint or page-faults; cycles for code addresses\n"
	"  --watch PLACE       ADDRESS[/LENGTH][:w] in hex, or hot for the workload's; repeatable\n"
	"  -c, --period N      take one event in N\n"
	"  --ldlat CYCLES      leave out faster accesses (pebs and spe)\n"
	"  --all-user          user mode only\n"
	"  --all-kernel        kernel mode only\n"
	"  --ring BYTES        the size of each CPU's ring (512K)\n"
	"\n"
	"Report:\n"
	"  --by UNIT           address, line or page (what the source can tell apart)\n"
	"  --sort KEY          samples, time (of the first sample) or address\n"
	"  --top N             rows in the table (20); 0 for all\n"
	"  --csv, --json       every row; on stdout, they send COMMAND's output to stderr\n"
	"  -o, --output FILE   instead of stdout\n"
	"  --svg FILE          also draw a heat map of address against time\n"
	"\n"
	"Workload:\n"
	"  --size BYTES        of the buffer, up to 1G\n"
	"  --stride BYTES      from one cell to the next\n"
	"  --count N           accesses, up to 1G\n"
	"  --seed N            for random and chase\n"
	"  --stores            store instead of loading\n"
	"  --buffer WHOSE      kernel or user\n"
	"  --trace FILE        write each address that the module went to\n"
	"\n"
	"Examples:\n"
	"  rawpmu addr --svg heat.svg -- sort big.txt -o /dev/null\n"
	"  rawpmu addr --by line --json -p 1234 -- sleep 5\n"
	"  rawpmu addr --watch 0x404040/8:w -- ./server\n"
	"  rawpmu addr --workload chase --size 1M --sort time\n";

struct outputs {
	struct output_file report, svg, trace;
};

/* Before the run, so that a bad name wastes none. */
static int open_outputs(struct outputs *outputs, struct options *options)
{
	if (options->output && output_file_open(&outputs->report, options->output, 0))
		return EXIT_FAILURE;
	if (options->svg && output_file_open(&outputs->svg, options->svg, 0))
		return EXIT_FAILURE;
	if (!options->trace)
		return EXIT_SUCCESS;
	if (output_file_open(&outputs->trace, options->trace, 0))
		return EXIT_FAILURE;
	options->request.workload.trace = output_file_stream(&outputs->trace);
	return EXIT_SUCCESS;
}

/* A file that cannot be written does not cost the others. */
static int report(const struct options *options, struct profile *profile, struct outputs *outputs)
{
	int status;

	if (profile_finish(profile))
		return EXIT_FAILURE;
	/* These two have no heading to say it in. */
	if (options->print == print_jevents_table || options->print == print_csv)
		warnx("the source is %s: %s", profile->status.source, profile->status.meaning);
	options->print(options->output ? output_file_stream(&outputs->report) : stdout, profile);
	status = output_file_commit(&outputs->report);
	if (options->svg)
		print_heat_map(output_file_stream(&outputs->svg), profile);
	status |= output_file_commit(&outputs->svg);
	status |= output_file_commit(&outputs->trace);
	return status;
}

static int profile_and_report(struct options *options)
{
	struct request *request = &options->request;
	struct profile profile = { .request = request };
	struct outputs outputs = { 0 };
	int status = open_outputs(&outputs, options), failed = 0;

	if (!status)
		status = request->workload.name ? profile_workload(&profile) :
						  profile_tasks(&profile);
	if (profile.ran)
		failed = report(options, &profile, &outputs);
	output_file_discard(&outputs.report);
	output_file_discard(&outputs.svg);
	output_file_discard(&outputs.trace);
	profile_free(&profile);
	return status ? status : failed;
}

static int run(struct options *options, int argc, char **argv)
{
	int status = read_options(options, argc, argv);

	if (status)
		return status;
	if (options->help)
		return show_help();
	options->request.keeps_stdout = options->print && !options->output;
	if (!options->print)
		options->print = options->as_jevents ? print_jevents_table : print_table;
	if (options->as_jevents && !options->request.source.mode && !options->request.workload.name)
		options->request.source.mode = RAWPMU_USER;
	return profile_and_report(options);
}

static int run_addr(int argc, char **argv)
{
	struct options options = { 0 };

	return run(&options, argc, argv);
}

static int run_as_jevents(int argc, char **argv)
{
	struct options options = { .as_jevents = true, .request.unit = UNIT_ADDRESS };

	return run(&options, argc, argv);
}

COMMAND(addr, .name = "addr", .summary = "profile data addresses", .help = help, .run = run_addr);
COMMAND(jevents_addr, .program = "addr", .help = help, .run = run_as_jevents);
