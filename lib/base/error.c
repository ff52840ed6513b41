// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

static _Thread_local char last_error[RP_ERROR_MAX];

void rp_set_error(const char *format, ...)
{
	char text[RP_ERROR_MAX] = "";
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(last_error, text, sizeof(text));
}

const char *rawpmu_last_error(void)
{
	return last_error;
}
