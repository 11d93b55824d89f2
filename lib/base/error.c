#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_OPTIONS_SIZE 4096

void fb_error_set(struct fatbin_error *error, fb_status code, uint64_t offset, const char *format,
		  ...)
{
	va_list arguments;

	if (!error)
		return;
	error->code = code;
	error->reserved = 0;
	error->offset = offset;
	va_start(arguments, format);
	vsnprintf(error->text, sizeof(error->text), format, arguments);
	va_end(arguments);
	fb_make_printable(error->text);
}

void fb_error_prefix(struct fatbin_error *error, const char *kind, const char *name)
{
	struct fatbin_error inner;

	if (!error)
		return;
	inner = *error;
	fb_error_set(error, inner.code, inner.offset, "%s %.200s: %s", kind, name, inner.text);
}

fb_status fb_copy_options(void *ours, size_t size, const void *theirs, struct fatbin_error *error)
{
	const unsigned char *bytes = theirs;
	size_t their_size;

	memset(ours, 0, size);
	if (!theirs)
		return FATBIN_OK;
	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size < sizeof(their_size) || their_size > MAX_OPTIONS_SIZE)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT,
			       "the size field of the options must be the size of the struct");
	for (size_t i = size; i < their_size; i++)
		if (bytes[i])
			return fb_fail(error, FATBIN_ERROR_ARGUMENT,
				       "an option is set that libfatbin %s does not have",
				       LIBFATBIN_VERSION);
	memcpy(ours, theirs, their_size < size ? their_size : size);
	return FATBIN_OK;
}
