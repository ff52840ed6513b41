/* SPDX-License-Identifier: MIT */
/* Reads the values of options that several commands have. Each gives GO_ON or an exit status. */
#ifndef TOOLS_OPTION_VALUES_H
#define TOOLS_OPTION_VALUES_H

/* @option is for the message, as in "-I". */
int take_number(const char *option, const char *text, unsigned long least, unsigned long most,
		unsigned long *number);

/* For -x. */
int take_separator(const char *text, const char **separator);

#endif
