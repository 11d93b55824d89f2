/*
 * The table of sections of the rewritten file. Sections that move get new numbers, because patchelf
 * takes the table to be in the order of the file.
 */
#ifndef FATEDIT_ELF_SECTIONS_H
#define FATEDIT_ELF_SECTIONS_H

#include "elf/layout.h"

struct section_table {
	Elf64_Shdr *sections;
	Elf64_Half *new_numbers; /* by the old number */
};

void make_section_table(struct section_table *table, const struct elf_headers *elf,
			const struct layout *layout);
void section_table_free(struct section_table *table);

#endif
