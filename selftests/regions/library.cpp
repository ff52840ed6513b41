// SPDX-License-Identifier: GPL-2.0-only
/* Calls templates of the C++ library, of which some are inlined from functions that it has itself. */
#include <string>

template <typename Number> __attribute__((noinline)) std::string text(Number count)
{
	std::string made("abc");

	while (count--)
		made += "x";
	return made;
}

int main(int argc, char **argv)
{
	return text(argc).empty();
}
