// SPDX-License-Identifier: GPL-2.0-only
/* The functions that a generated program calls. Each makes its own calls, as in any other program. */
#include <rawpmu/region.h>

#include "story.h"

#define TEXT_(word) #word
#define TEXT(word) TEXT_(word)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#define BODY                                                        \
	for (int i = 0, count = begin_call(self); i < count; i++) { \
		call child;                                         \
		function *callee = prepare_child(self, i, &child);  \
                                                                    \
		if (self->catcher != self) {                        \
			callee(&child);                             \
		} else if (!setjmp(self->landing)) {                \
			try {                                       \
				callee(&child);                     \
			} catch (int) {                             \
			}                                           \
		}                                                   \
		work(self);                                         \
	}

#define FUNCTIONS(number)                                                               \
	extern "C" [[gnu::visibility("hidden")]] void JOIN(PREFIX, number)(call * self) \
	{                                                                               \
		BODY                                                                    \
	}                                                                               \
	[[gnu::no_instrument_function]] static void literal##number(call *self)         \
	{                                                                               \
		RAWPMU_BEGIN(TEXT(PREFIX) #number);                                     \
		BODY RAWPMU_END(TEXT(PREFIX) #number);                                  \
	}

/* NOLINTBEGIN(cert-err52-cpp,bugprone-empty-catch) */
FUNCTIONS(0)
FUNCTIONS(1)
FUNCTIONS(2)
FUNCTIONS(3)
FUNCTIONS(4)

[[gnu::no_instrument_function]] static void by_text(call *self)
{
	RAWPMU_BEGIN(self->file->names[self->name]);
	BODY RAWPMU_END(self->file->names[self->name]);
}
/* NOLINTEND(cert-err52-cpp,bugprone-empty-catch) */

#define EACH(X) X(0), X(1), X(2), X(3), X(4)
#define NAME(number) TEXT(PREFIX) #number
#define HOOKED(number) JOIN(PREFIX, number)
#define LITERAL(number) literal##number
#define BY_TEXT(number) by_text

extern "C" const functions these = { { EACH(NAME) },
				     { { EACH(HOOKED) }, { EACH(LITERAL) }, { EACH(BY_TEXT) } } };
