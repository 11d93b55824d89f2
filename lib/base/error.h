/* Filling in the caller's error. Internal functions return 0 or the code, as public ones do. */
#ifndef FB_ERROR_H
#define FB_ERROR_H

#include "base/text.h"
#include "fatbin.h"

typedef enum fatbin_status fb_status;

void fb_error_set(struct fatbin_error *error, fb_status code, uint64_t offset, const char *format,
		  ...) FB_PRINTF(4, 5);

/* Macros, so that the compiler and the analyser see that the result is never 0. */
#define fb_fail(error, code, ...) (fb_error_set(error, code, 0, __VA_ARGS__), (fb_status)(code))
#define fb_damaged(error, offset, ...)                                                             \
	(fb_error_set(error, FATBIN_ERROR_DAMAGED, offset, __VA_ARGS__), FATBIN_ERROR_DAMAGED)
#define fb_no_memory(error) fb_fail(error, FATBIN_ERROR_MEMORY, "out of memory")
#define fb_too_many(error, limit, what)                                                            \
	fb_fail(error, FATBIN_ERROR_LIMIT, "past the limit of %llu %s",                            \
		(unsigned long long)(limit), what)

/* Returns from the calling function if a step fails. Only for functions with nothing to release. */
#define FB_TRY(step)                                                                               \
	do {                                                                                       \
		fb_status failure = (step);                                                        \
		if (failure)                                                                       \
			return failure;                                                            \
	} while (0)

/* Says which part of the input an error that is already set concerns. */
void fb_error_prefix(struct fatbin_error *error, const char *kind, const char *name);

/*
 * Copies size-prefixed options, which may be NULL, into this release's struct. Fields of a later
 * release are accepted while they are zero.
 */
fb_status fb_copy_options(void *ours, size_t size, const void *theirs, struct fatbin_error *error);

#endif
