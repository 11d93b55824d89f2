#ifndef FATEDIT_VERIFY_H
#define FATEDIT_VERIFY_H

#include "elf/references.h"
#include "request.h"

/*
 * Reads a rewritten file again and holds it against the plan. Returns NULL, or what is wrong, which
 * the caller frees. wrappers is NULL for a bare fat binary.
 */
char *verify_rewrite(const struct containers *planned, const struct wrappers *wrappers,
		     const struct request *request, int output);

#endif
