/* --extract: the images of one file, under names of our own making. */
#ifndef FATINSPECT_EXTRACT_H
#define FATINSPECT_EXTRACT_H

#include <fatbin.h>

#include "common/util.h"

struct destination {
	const char *directory;
	bool overwrite;
	json_t *stems; /* how often each name has been used */
};

/* Appends to written what it wrote, even if it then fails. */
bool extract_images(const struct fatbin_member *member, const struct destination *destination,
		    const fatbin_targets *wanted, unsigned jobs, json_t *written,
		    struct fatbin_error *error);

#endif
