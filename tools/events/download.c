// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/download.h"
#include "terminal.h"

#define BODY_MAX (64L << 20)
#define PATIENCE 30L /* seconds */
#define MAX_REDIRECTS 10L

/* These are part of libcurl's ABI, so building needs none of its headers. */
enum {
	OPTION_LOW_SPEED_LIMIT = 19,
	OPTION_LOW_SPEED_TIME = 20,
	OPTION_FOLLOW_LOCATION = 52,
	OPTION_MAX_REDIRS = 68,
	OPTION_CONNECT_TIMEOUT = 78,
	OPTION_MAX_FILE_SIZE = 114,
	OPTION_PROTOCOLS = 181,
	OPTION_REDIR_PROTOCOLS = 182,
	OPTION_WRITE_DATA = 10001,
	OPTION_URL = 10002,
	OPTION_ERROR_BUFFER = 10010,
	OPTION_USER_AGENT = 10018,
	OPTION_ACCEPT_ENCODING = 10102,
	OPTION_WRITE_FUNCTION = 20011,
	INFO_RESPONSE_CODE = 0x200002,
};

#define PROTOCOL_HTTP 0x1L
#define PROTOCOL_HTTPS 0x2L
#define ERROR_WRITE 23
#define ERROR_FILE_SIZE 63
#define ERROR_TEXT_SIZE 256

static struct {
	void *handle;
	int (*set)(void *handle, int option, ...);
	int (*get)(void *handle, int info, ...);
	int (*perform)(void *handle);
	void (*cleanup)(void *handle);
	char error[ERROR_TEXT_SIZE];
	bool out_of_memory; /* for the body; libcurl reports that as ERROR_WRITE */
} curl;

static struct {
	unsigned int files;
	size_t bytes;
} so_far;

/* Each file may name more, so there is no total to show. */
static void show_download(void)
{
	show_progress("downloading file %u, %zu KiB so far", so_far.files + 1, so_far.bytes >> 10);
}

static size_t receive(const char *data, size_t size, size_t count, void *body)
{
	size_t kept;

	so_far.bytes += count;
	show_download();
	if (ftell(body) + (long)count > BODY_MAX)
		return 0;
	kept = fwrite(data, size, count, body);
	curl.out_of_memory = kept < count;
	return kept;
}

bool start_downloads(void)
{
	void *library = dlopen("libcurl.so.4", RTLD_NOW) ?: dlopen("libcurl-gnutls.so.4", RTLD_NOW);
	void *(*init)(void) = library ? dlsym(library, "curl_easy_init") : NULL;

	curl.handle = init ? init() : NULL;
	if (!curl.handle) {
		warnx("downloading needs libcurl; install libcurl4, or fetch the files another way and run 'rawpmu events import'");
		return false;
	}
	curl.set = dlsym(library, "curl_easy_setopt");
	curl.get = dlsym(library, "curl_easy_getinfo");
	curl.perform = dlsym(library, "curl_easy_perform");
	curl.cleanup = dlsym(library, "curl_easy_cleanup");
	curl.set(curl.handle, OPTION_WRITE_FUNCTION, receive);
	curl.set(curl.handle, OPTION_ERROR_BUFFER, curl.error);
	curl.set(curl.handle, OPTION_USER_AGENT, "rawpmu/" RAWPMU_VERSION);
	curl.set(curl.handle, OPTION_ACCEPT_ENCODING, "");
	curl.set(curl.handle, OPTION_PROTOCOLS, PROTOCOL_HTTP | PROTOCOL_HTTPS);
	curl.set(curl.handle, OPTION_FOLLOW_LOCATION, 1L);
	curl.set(curl.handle, OPTION_MAX_REDIRS, MAX_REDIRECTS);
	curl.set(curl.handle, OPTION_MAX_FILE_SIZE, BODY_MAX);
	curl.set(curl.handle, OPTION_CONNECT_TIMEOUT, PATIENCE);
	curl.set(curl.handle, OPTION_LOW_SPEED_LIMIT, 100L);
	curl.set(curl.handle, OPTION_LOW_SPEED_TIME, PATIENCE);
	return true;
}

static int fetch_into(const char *url, FILE *body)
{
	long status = 0;
	int failure;

	/* What was asked for securely is not redirected to plain HTTP. */
	curl.set(curl.handle, OPTION_REDIR_PROTOCOLS,
		 PROTOCOL_HTTPS | (strncasecmp(url, "https:", 6) ? PROTOCOL_HTTP : 0));
	curl.set(curl.handle, OPTION_URL, url);
	curl.set(curl.handle, OPTION_WRITE_DATA, body);
	show_download();
	failure = curl.perform(curl.handle);
	clear_progress();
	curl.get(curl.handle, INFO_RESPONSE_CODE, &status);
	if (!failure && status == 200) {
		so_far.files++;
		return 0;
	}
	if (!failure && (status == 404 || status == 410))
		return -ENOENT;
	if (curl.out_of_memory)
		warnx("cannot fetch %s: out of memory", url);
	else if (failure == ERROR_WRITE || failure == ERROR_FILE_SIZE)
		warnx("%s is larger than %ld MiB, the limit for an event file", url,
		      BODY_MAX >> 20);
	else if (failure)
		warnx("cannot fetch %s: %s", url, curl.error);
	else
		warnx("cannot fetch %s: the server answered with HTTP status %ld", url, status);
	return -ECANCELED;
}

int download(void *unused, const char *url, char **body, size_t *length)
{
	FILE *stream = open_memstream(body, length);
	int err;

	if (!stream)
		return -ENOMEM;
	err = fetch_into(url, stream);
	if (fclose(stream) && !err)
		err = -ENOMEM;
	if (err) {
		free(*body);
		*body = NULL;
	}
	return err;
}

void end_downloads(void)
{
	curl.cleanup(curl.handle);
}
