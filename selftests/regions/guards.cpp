// SPDX-License-Identifier: GPL-2.0-only
/* Instrumented C++, with exceptions through a scope guard and through bare markers. */
#include <rawpmu/region.h>

#include "spin.h"

namespace shapes
{

template <class T> struct circle {
	[[gnu::noinline]] void draw(T turns) const
	{
		RAWPMU_REGION("guarded");
		spin(turns);
		throw 1;
	}
};

} // namespace shapes

[[gnu::noinline]] static void unguarded()
{
	RAWPMU_BEGIN("bare");
	throw 2;
}

int main()
{
	char name[] = "named";

	try {
		shapes::circle<int>().draw(100000);
	} catch (int) {
		const rawpmu::region region(name);

		spin(500000);
	}
	try {
		unguarded();
	} catch (int) {
		return 0;
	}
	return 1;
}
