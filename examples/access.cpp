// SPDX-License-Identifier: MIT
/* What a cache line costs when 256 MiB, or the MiB given, are read in order and at random. */
#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <rawpmu.hpp>

namespace
{

struct alignas(64) cache_line {
	uint32_t value = 1;
};

void visit(const char *name, const std::vector<cache_line> &lines,
	   const std::vector<uint32_t> &order)
{
	rawpmu_options options{};
	rawpmu_results_options per_line{};
	uint32_t sum = 0;

	/* Not every core can count cache misses. */
	options.flags = RAWPMU_TOLERANT;
	rawpmu::set set = rawpmu::plan(options)
				  .add("instructions,cycles,cache-misses")
				  .add_metrics("cycles-per-instruction")
				  .open();

	{
		const rawpmu::scope counting(set);

		for (uint32_t line : order)
			sum += lines[line].value;
		RAWPMU_KEEP(sum);
	}

	per_line.name = name;
	per_line.operations = lines.size();
	std::cout << set.result(per_line).to_string();
}

} // namespace

int main(int argc, char **argv)
try {
	const std::size_t mebibytes = argc > 1 ? std::stoul(argv[1]) : 256;
	const std::vector<cache_line> lines((mebibytes << 20) / sizeof(cache_line));
	std::vector<uint32_t> order(lines.size());

	std::iota(order.begin(), order.end(), 0);
	visit("Cache lines in order", lines, order);
	std::shuffle(order.begin(), order.end(), std::minstd_rand(std::random_device()()));
	visit("Cache lines at random", lines, order);
	return 0;
} catch (const std::exception &failure) {
	std::cerr << failure.what() << '\n';
	return 1;
}
