// SPDX-License-Identifier: MIT
/* Reads the values of options that several commands have. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "option-values.h"

int take_number(const char *option, const char *text, unsigned long least, unsigned long most,
		unsigned long *number)
{
	const char *digits = text + strspn(text, " ");
	char *end;

	*number = strtoul(digits, &end, 10);
	if (isdigit((unsigned char)*digits) && !end[strspn(end, " \r\n")] && *number >= least &&
	    *number <= most)
		return GO_ON;
	return usage_error("%s takes a whole number from %lu to %lu, not '%s'", option, least, most,
			   text);
}

int take_separator(const char *text, const char **separator)
{
	if (!*text || strpbrk(text, "\"\r\n"))
		return usage_error("a separator cannot be empty, a quote or a line break");
	if (!strcmp(text, "\\t"))
		text = "\t";
	*separator = text;
	return GO_ON;
}
