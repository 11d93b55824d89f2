/* Writes files that no compiler would. A function that takes a blob by value releases it. */
#ifndef FORGE_H
#define FORGE_H

#include <elf.h>

#include "property.h"

#define CONTAINER_HEADER 16
#define ENTRY_HEADER 64
#define KIND_PTX 1
#define KIND_SASS 2
#define PACKED_ZLIB 0x1000
#define PACKED_LZ4 0x2000
#define PACKED_ZSTD 0x8000
#define PTX_START ".version 7.0\n.target sm_80\n"

/* Empty when zeroed. */
struct blob {
	uint8_t *data;
	size_t size;
	size_t capacity;
	uint64_t hole; /* zeros that follow the data, and take no room on disk */
};

void put_number(struct blob *blob, size_t at, uint64_t value, size_t width);
void append(struct blob *blob, const void *data, size_t size);
void append_filler(struct blob *blob, int byte, size_t count);
void append_blob(struct blob *blob, struct blob more, size_t times);
struct blob text_blob(const char *text);
struct blob file_blob(const char *path);
const char *save(const char *name, struct blob blob);

/* unpacked_size counts only with a PACKED_ flag. */
struct blob forge_entry(unsigned kind, unsigned cc, struct blob payload, uint64_t flags,
			uint64_t unpacked_size);
struct blob forge_packed_entry(unsigned kind, unsigned cc, struct blob payload, uint64_t flags);
struct blob forge_container(struct blob entries);

struct section {
	const char *name;
	struct blob content; /* only the last may have a hole */
	uint32_t type;	     /* 0 is SHT_PROGBITS */
	uint64_t flags;
};

/* A section's address is its offset. A symbol table's names are in the section after it. */
struct blob forge_elf(uint16_t machine, struct section *sections, size_t count);

/* A library without sections, whose dynamic entries all have one tag and one string. */
struct blob forge_dynamic(uint64_t tag, size_t entries, struct blob string, size_t idle_segments);

/* A cubin whose kernels all have one name. */
struct blob forge_cubin(struct blob name, size_t kernels);

/* The header of a member, and the start of an archive. */
struct blob forge_member(const char *name, uint64_t size);
#define ARCHIVE_MAGIC "!<arch>\n"
#define THIN_MAGIC "!<thin>\n"

#endif
