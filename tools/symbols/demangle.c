// SPDX-License-Identifier: MIT
/* Demangles with the C++ library, which is loaded at the first symbol that needs it. */
#include <dlfcn.h>
#include <err.h>

#include "support.h"
#include "symbols/demangle.h"
#include "util/text.h"

/* As the Itanium C++ ABI declares it. Its header is not for C. */
typedef char *demangle_fn(const char *symbol, char *buffer, size_t *size, int *status);

static demangle_fn *load_demangler(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

	if (library)
		return dlsym(library, "__cxa_demangle");
	warnx("C++ names stay mangled; install libstdc++6");
	return NULL;
}

char *demangle(const char *symbol)
{
	static demangle_fn *demangler;
	static bool loaded;
	char *name = NULL;

	if (!rp_starts_with(symbol, "_Z"))
		return xstrdup(symbol);
	if (!loaded)
		demangler = load_demangler();
	loaded = true;
	if (demangler)
		name = demangler(symbol, NULL, NULL, NULL);
	return name ?: xstrdup(symbol);
}
