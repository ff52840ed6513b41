// SPDX-License-Identifier: GPL-2.0-only
/* A Google Benchmark suite, with the one added line. $TURNS sets how much it does, and $HELPERS who does it. */
#include <rawpmu/benchmark.hpp>

#include <benchmark/benchmark.h>
#include <thread>

#include "spin.h"

static const unsigned long turns = strtoul(getenv("TURNS") ? getenv("TURNS") : "1000", nullptr, 10);

static void ranged(benchmark::State &state)
{
	spin(100000);
	for (auto _ : state)
		spin(turns);
	spin(100000);
	state.SetItemsProcessed(state.iterations());
}
BENCHMARK(ranged)->Iterations(100);
BENCHMARK(ranged)->Iterations(100)->Threads(2);

static void paused(benchmark::State &state)
{
	while (state.KeepRunning()) {
		state.PauseTiming();
		spin(5000);
		state.ResumeTiming();
		spin(turns);
	}
}
BENCHMARK(paused)->Iterations(100)->Unit(benchmark::kMicrosecond);

class fixture : public benchmark::Fixture
{
	void SetUp(const benchmark::State &) override
	{
		spin(100000);
	}
};

BENCHMARK_DEFINE_F(fixture, plain)(benchmark::State &state)
{
	if (getenv("HELPERS")) {
		for (auto _ : state)
			std::thread([] { spin(2000000); }).join();
		return;
	}
	for (auto _ : state)
		spin(turns);
}
BENCHMARK_REGISTER_F(fixture, plain)->Iterations(100);

BENCHMARK_MAIN();
