// SPDX-License-Identifier: GPL-2.0-only
/*
 * judge [SEEDS [FIRST]]: holds what `rawpmu regions` says of generated programs to their own accounts.
 * No row may be wrong and unmarked, and with no upset none may be marked or missing.
 */
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#include "kselftest.h"
#include "story.h"

using std::string;

/* In units of work. */
struct row {
	double calls, self, total;
	bool is_exact;
};

using rows = std::map<string, row>;

static struct {
	long right, marked_right, marked_wrong, unmarked_wrong, needless_marks;
} tally;

static bool is_on_host;
static string folder;

static bool is_handler(const string &path)
{
	return path.back() == '0' + HANDLER;
}

/* The path and those above it. */
static std::vector<string> paths_up_from(const string &path)
{
	std::vector<string> paths = { path };

	for (size_t end = 0; (end = path.find(';', end + 1)) != string::npos;)
		paths.push_back(path.substr(0, end));
	return paths;
}

static rows read_ledger(const string &ledger)
{
	std::ifstream file(ledger);
	double calls, units;
	string path;
	rows truth;

	while (file >> path >> calls >> units) {
		truth[path].calls += calls;
		truth[path].self += units;
		for (const string &above : paths_up_from(path))
			truth[above].total += units;
	}
	return truth;
}

static rows read_report()
{
	double unit = is_on_host ? UNIT_FAULTS : UNIT_INSTRUCTIONS;
	std::ifstream file(folder + "/report");
	string line;
	rows report;

	for (getline(file, line); getline(file, line);) {
		std::istringstream stream(line);
		std::vector<string> fields;

		for (string field; getline(stream, field, '|');)
			fields.push_back(field);
		report[fields.at(0)] = { strtod(fields.at(1).c_str(), nullptr),
					 strtod(fields.at(4).c_str(), nullptr) / unit,
					 strtod(fields.at(3).c_str(), nullptr) / unit,
					 fields.at(10) == "exact" };
	}
	return report;
}

/* Only the report can tell where the timer struck. Its calls must then add up to the program's. */
static void place_handlers(rows &truth, const rows &report)
{
	const string name = string("f") + char('0' + HANDLER);
	double missing = truth[name].calls;

	truth.erase(name);
	for (const auto &[path, found] : report)
		missing -= is_handler(path) ? found.calls : 0;
	for (const auto &[path, found] : report) {
		if (!is_handler(path))
			continue;
		truth[path].calls = found.calls + missing;
		truth[path].self = found.calls;
		for (const string &above : paths_up_from(path))
			truth[above].total += found.calls;
	}
}

static bool agree(const row &a, const row &b)
{
	return a.calls == b.calls && fabs(a.self - b.self) < 0.5 && fabs(a.total - b.total) < 0.5;
}

static void judge_rows(uint64_t seed, rows truth, const rows &report)
{
	unsigned int upsets = upsets_of(seed);

	place_handlers(truth, report);
	for (const auto &[path, found] : report) {
		const row wanted = truth[path];

		truth.erase(path);
		/* An offset in a file that has been replaced is no wrong name. */
		if (upsets >> REBUILD & 1 && path.find("+0x") != string::npos)
			continue;
		if (!found.is_exact) {
			++*(agree(found, wanted) ? &tally.marked_right : &tally.marked_wrong);
			tally.needless_marks += !upsets;
		} else if (agree(found, wanted)) {
			tally.right++;
		} else {
			tally.unmarked_wrong++;
			ksft_print_msg(
				"seed %llu, style %d, upsets %#x: %s has %g calls, %.2f and %.2f; not %g, %g and %g\n",
				(unsigned long long)seed, style_of(seed), upsets, path.c_str(),
				found.calls, found.self, found.total, wanted.calls, wanted.self,
				wanted.total);
		}
	}
	tally.needless_marks += upsets ? 0 : long(truth.size());
}

static void run(const string &line)
{
	if (system(line.c_str())) /* NOLINT(cert-env33-c) */
		ksft_exit_fail_msg("this has failed: %s\n", line.c_str());
}

static void try_seed(uint64_t seed)
{
	/* A daemon that the command has given up on may still write to an earlier one. */
	string ledger = folder + "/ledger" + std::to_string(seed);
	string program = "./program", options = "-e page-faults", work = "faults";

	if (upsets_of(seed) >> REBUILD & 1) {
		program = folder + "/program";
		run("cp program " + program + " && cp rebuilt " + program + ".new");
	}
	if (!is_on_host) {
		options = "-e instructions:u";
		work = "instructions";
	}
	run(": >" + ledger + "; rm -f " + folder + "/report; " + (is_on_host ? "plain/" : "") +
	    "rawpmu regions -x '|' -o " + folder + "/report " + options + " " + program + " " +
	    std::to_string(seed) + " " + work + " " + ledger + " 2>/dev/null" +
	    (upsets_of(seed) >> CRASH & 1 ? " || true" : ""));
	judge_rows(seed, read_ledger(ledger), read_report());
}

int main(int argc, char **argv)
{
	char name[] = "/tmp/upsets.XXXXXX";
	uint64_t count, first = argc > 2 ? strtoull(argv[2], nullptr, 10) : 1;

	is_on_host = !access("plain", F_OK);
	count = argc > 1 ? strtoull(argv[1], nullptr, 10) : is_on_host ? 100 : 12;
	ksft_print_header();
	ksft_set_plan(3);
	/* NOLINTNEXTLINE(cert-env33-c) */
	if (!is_on_host && system("../common/has-feature exact follows >/dev/null")) {
		for (int i = 0; i < 3; i++)
			ksft_test_result_skip("needs exact\n");
		ksft_finished();
	}
	if (!is_on_host)
		run("insmod $RAWPMU_MODULES/rawpmu.ko");
	folder = mkdtemp(name);
	for (uint64_t seed = first; seed < first + count; seed++)
		try_seed(seed);
	run("rm -r " + folder);
	ksft_print_msg("rows: %ld right, %ld right and marked, %ld wrong and marked, %ld wrong\n",
		       tally.right, tally.marked_right, tally.marked_wrong, tally.unmarked_wrong);
	ksft_test_result(!tally.unmarked_wrong, "no row is wrong and unmarked\n");
	ksft_test_result(!tally.needless_marks && tally.right,
			 "with no upset, no row is marked or missing\n");
	ksft_test_result(tally.marked_wrong > 0, "without their marks, some rows would fail\n");
	ksft_finished();
}
