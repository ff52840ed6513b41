/* SPDX-License-Identifier: MIT */
/*
 * Gives a Google Benchmark suite rawpmu's counters. Include it before <benchmark/benchmark.h>, or
 * with the compiler's -include, and link with rawpmu. $RAWPMU_EVENTS lists the events.
 *
 * Google Benchmark has no hook for the start and the end of its timing. Its header calls four
 * members of State there, so this one renames them and puts its own in between. That works with the
 * static library and the shared one.
 */
#ifndef RAWPMU_BENCHMARK_HPP
#define RAWPMU_BENCHMARK_HPP

#ifdef BENCHMARK_BENCHMARK_H_
#error "include <rawpmu/benchmark.hpp> before <benchmark/benchmark.h>, or in its place"
#endif

#define StartKeepRunning RawpmuStartKeepRunning
#define FinishKeepRunning RawpmuFinishKeepRunning
#define PauseTiming RawpmuPauseTiming
#define ResumeTiming RawpmuResumeTiming

#include <algorithm>
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <mutex>
#include <rawpmu/events.h>
#include <rawpmu/report.h>
#include <set>
#include <string>
#include <pthread.h>
#include <sys/resource.h>
#include <vector>

namespace rawpmu
{
namespace detail
{

/* The four members, under the names that the library has for them. */
extern "C" {
void rawpmu_state_start_(::benchmark::State *) __asm__("_ZN9benchmark5State16StartKeepRunningEv");
void rawpmu_state_finish_(::benchmark::State *) __asm__("_ZN9benchmark5State17FinishKeepRunningEv");
void rawpmu_state_pause_(::benchmark::State *) __asm__("_ZN9benchmark5State11PauseTimingEv");
void rawpmu_state_resume_(::benchmark::State *) __asm__("_ZN9benchmark5State12ResumeTimingEv");
}

/*
 * Finds whether threads or processes that have no counters did a benchmark's work. Each of its own
 * threads calls these just before they all wait for each other, so the last to come has the last word.
 */
class helper_watch
{
public:
	static helper_watch &get()
	{
		static helper_watch watch;

		return watch;
	}

	/* Both read the clocks in the order that errs towards too little for the others. */
	void begin()
	{
		std::lock_guard<std::mutex> lock(mutex_);
		clockid_t clock;

		if (has_ended_)
			await_last_threads();
		has_ended_ = false;
		if (!pthread_getcpuclockid(pthread_self(), &clock))
			own_clocks_.push_back(clock);
		own_at_start_ = own_time();
		process_at_start_ = process_time();
	}

	void end()
	{
		std::lock_guard<std::mutex> lock(mutex_);
		double all = process_time() - process_at_start_;
		double own = own_time() - own_at_start_;

		has_ended_ = true;
		has_seen_helpers_ = all - own > own / 10 + 200e-6;
	}

	bool has_seen_helpers()
	{
		std::lock_guard<std::mutex> lock(mutex_);

		return has_seen_helpers_;
	}

private:
	helper_watch()
	{
		pthread_getcpuclockid(pthread_self(), &first_thread_);
	}

	static double seconds_on(clockid_t clock)
	{
		timespec now = {};

		clock_gettime(clock, &now);
		return double(now.tv_sec) + double(now.tv_nsec) / 1e9;
	}

	static double process_time()
	{
		rusage children = {};

		getrusage(RUSAGE_CHILDREN, &children);
		return double(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
		       double(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6 +
		       seconds_on(CLOCK_PROCESS_CPUTIME_ID);
	}

	/* A thread that has been joined still has the rest of its exit to run. Then its clock goes. */
	void await_last_threads()
	{
		const timespec pause = { 0, 100000 };
		int pauses = 200;

		for (clockid_t clock : own_clocks_)
			while (clock != first_thread_ && seconds_on(clock) > 0 && pauses-- > 0)
				nanosleep(&pause, nullptr);
		own_clocks_.clear();
	}

	double own_time() const
	{
		double sum = 0;

		for (clockid_t clock : own_clocks_)
			sum += seconds_on(clock);
		return sum;
	}

	std::mutex mutex_;
	std::vector<clockid_t> own_clocks_; /* of the benchmark's threads */
	clockid_t first_thread_ = 0; /* which runs every benchmark */
	double process_at_start_ = 0, own_at_start_ = 0;
	bool has_ended_ = false, has_seen_helpers_ = false;
};

inline const char *benchmark_events()
{
	const char *events = std::getenv("RAWPMU_EVENTS");

	return events && *events ? events : "cycles,instructions";
}

/* One thread's counters. What cannot be counted exactly is left out, and the times are kept. */
class benchmark_counters
{
public:
	static benchmark_counters &of_this_thread()
	{
		static thread_local benchmark_counters counters;

		return counters;
	}

	benchmark_counters(const benchmark_counters &) = delete;
	benchmark_counters &operator=(const benchmark_counters &) = delete;

	~benchmark_counters()
	{
		rawpmu_close(set_);
	}

	void prepare()
	{
		if (!set_)
			return;
		is_whole_ = !rawpmu_reset(set_);
		measure_overhead();
		std::fill(totals_.begin(), totals_.end(), 0);
		helper_watch::get().begin();
	}

	void finish() const
	{
		if (set_)
			helper_watch::get().end();
	}

	[[gnu::noinline]] void resume()
	{
		if (set_ && rawpmu_read_all_ordered(set_, before_.data()))
			is_whole_ = false;
	}

	[[gnu::noinline]] void pause()
	{
		if (set_ && rawpmu_read_all_ordered(set_, after_.data()))
			is_whole_ = false;
		for (std::size_t i = 0; i < totals_.size(); i++)
			totals_[i] += double(after_[i] - before_[i]) - overhead_[i];
	}

	void report(::benchmark::State &state) const
	{
		for (std::size_t i = 0; i < totals_.size(); i++) {
			rawpmu_count count = {};

			count.size = sizeof(count);
			if (rawpmu_get_count(set_, i, &count) || !is_whole_)
				warn(rawpmu_last_error());
			else if (count.quality != RAWPMU_EXACT)
				warn(std::string(count.name) + ": " + count.reason);
			else if (helper_watch::get().has_seen_helpers() &&
				 count.name != std::string("duration_time"))
				warn(std::string(count.name) +
				     ", in each benchmark that had other threads or processes do its work, as only its own are counted");
			else
				state.counters[count.name] = ::benchmark::Counter(
					std::max(totals_[i], 0.0) * count.scale,
					::benchmark::Counter::kAvgIterations);
		}
	}

private:
	benchmark_counters()
	{
		rawpmu_options options = {};

		options.size = sizeof(options);
		options.flags = RAWPMU_TOLERANT;
		if (rawpmu_open(&set_, benchmark_events(), &options) || rawpmu_start(set_)) {
			warn(rawpmu_last_error());
			rawpmu_close(set_);
			set_ = nullptr;
			return;
		}
		before_.resize(rawpmu_size(set_));
		after_.resize(before_.size());
		totals_.resize(before_.size());
		overhead_.resize(before_.size());
	}

	/* The least of a few stretches with nothing in them. */
	void measure_overhead()
	{
		for (int trial = 0; trial < 8; trial++) {
			resume();
			pause();
			for (std::size_t i = 0; i < totals_.size(); i++)
				if (!trial || double(after_[i] - before_[i]) < overhead_[i])
					overhead_[i] = double(after_[i] - before_[i]);
		}
	}

	static void warn(const std::string &text)
	{
		static std::set<std::string> said;
		static std::mutex mutex;
		std::lock_guard<std::mutex> lock(mutex);

		if (said.insert(text).second)
			std::fprintf(stderr, "rawpmu: left out: %s\n", text.c_str());
	}

	rawpmu_set *set_ = nullptr;
	bool is_whole_ = true;
	std::vector<uint64_t> before_, after_;
	std::vector<double> totals_, overhead_;
};

/* Tells `rawpmu compare` which counters are events, and which of those are repeatable. */
inline void add_event_context()
{
	rawpmu_results *results = nullptr;
	rawpmu_options options = {};
	rawpmu_set *set = nullptr;

	options.size = sizeof(options);
	options.flags = RAWPMU_TOLERANT;
	if (!rawpmu_open(&set, benchmark_events(), &options))
		rawpmu_results_take(&results, set, nullptr);
	for (std::size_t i = 0; results && rawpmu_results_at(results, i); i++) {
		const rawpmu_result *row = rawpmu_results_at(results, i);

		if (rawpmu_results_find(results, row->name) == row)
			::benchmark::AddCustomContext(std::string("rawpmu_event ") + row->name,
						      row->is_repeatable ? "repeatable" : "varies");
	}
	rawpmu_results_free(results);
	rawpmu_close(set);
}

inline bool add_benchmark_context()
{
	std::ifstream file("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
	const char *label = std::getenv("RAWPMU_LABEL");
	std::string cores, governor;

	for (unsigned int i = 0; rawpmu_model_core(nullptr, i); i++)
		cores += std::string(i ? "+" : "") + rawpmu_model_core(nullptr, i)->name;
	::benchmark::AddCustomContext("rawpmu_core", cores);
	::benchmark::AddCustomContext("rawpmu_compiler", RAWPMU_COMPILER);
	add_event_context();
	/* So that it knows the main thread. */
	helper_watch::get();
	if (file >> governor)
		::benchmark::AddCustomContext("rawpmu_governor", governor);
	if (label && *label)
		::benchmark::AddCustomContext("rawpmu_label", label);
	return true;
}

/* However many files include this header. */
inline bool add_benchmark_context_once() noexcept
{
	static const bool is_added = add_benchmark_context();

	return is_added;
}

static const bool has_benchmark_context = add_benchmark_context_once();

} // namespace detail
} // namespace rawpmu

inline void benchmark::State::RawpmuStartKeepRunning()
{
	auto &own = rawpmu::detail::benchmark_counters::of_this_thread();

	own.prepare();
	rawpmu::detail::rawpmu_state_start_(this);
	own.resume();
}

inline void benchmark::State::RawpmuFinishKeepRunning()
{
	auto &own = rawpmu::detail::benchmark_counters::of_this_thread();

	own.pause();
	own.finish();
	rawpmu::detail::rawpmu_state_finish_(this);
	own.report(*this);
}

inline void benchmark::State::RawpmuPauseTiming()
{
	rawpmu::detail::benchmark_counters::of_this_thread().pause();
	rawpmu::detail::rawpmu_state_pause_(this);
}

inline void benchmark::State::RawpmuResumeTiming()
{
	auto &own = rawpmu::detail::benchmark_counters::of_this_thread();

	rawpmu::detail::rawpmu_state_resume_(this);
	own.resume();
}

#endif
