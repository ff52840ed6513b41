// SPDX-License-Identifier: GPL-2.0-only
/* What Debian's libmnl and json-c need of glibc that musl lacks, so that both load under musl. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's names */
int __vfprintf_chk(FILE *file, int flag, const char *format, va_list args)
{
	return vfprintf(file, format, args);
}

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
		    va_list args)
{
	return vsnprintf(text, size, format, args);
}

int __vasprintf_chk(char **text, int flag, const char *format, va_list args)
{
	return vasprintf(text, format, args);
}

void __vsyslog_chk(int priority, int flag, const char *format, va_list args)
{
	vsyslog(priority, format, args);
}

char *__strcat_chk(char *to, const char *from, size_t room)
{
	return strncat(to, from, room);
}

int __fprintf_chk(FILE *file, int flag, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vfprintf(file, format, args);
	va_end(args);
	return length;
}

int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(text, size, format, args);
	va_end(args);
	return length;
}
/* NOLINTEND(bugprone-reserved-identifier) */
