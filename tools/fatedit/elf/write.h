#ifndef FATEDIT_ELF_WRITE_H
#define FATEDIT_ELF_WRITE_H

#include "elf/layout.h"
#include "elf/references.h"

/* Writes the rewritten file into one that is empty. After a failure, errno says why. */
bool write_elf(const struct elf_headers *elf, const struct layout *layout,
	       const struct containers *containers, const struct wrappers *wrappers, int output);

#endif
