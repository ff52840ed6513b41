// SPDX-License-Identifier: GPL-2.0-only
/* Spends its time in a template, in a function with a hostile name, and in the C library. */
#include <cstdlib>
#include <cstring>

static volatile long turns;

namespace shapes
{
template <typename T> __attribute__((noinline, noclone)) void spin(const T &)
{
	for (turns = 100000000; turns; turns = turns - 1)
		;
}
} // namespace shapes

void hostile() __asm__("\"a;b</text><script>&=1\"");

__attribute__((noinline)) void hostile()
{
	for (turns = 100000000; turns; turns = turns - 1)
		;
}

int main(int argc, char **argv)
{
	shapes::spin(argc);
	hostile();
	for (int i = 0; i < 10000000; i++)
		turns = strtol("1234567", nullptr, 10);
	return 0;
}
