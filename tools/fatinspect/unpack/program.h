/* Where the headers of an ELF or PE file leave room for a package. */
#ifndef FATINSPECT_PROGRAM_H
#define FATINSPECT_PROGRAM_H

#include "unpack/stream.h"

struct extent {
	uint64_t offset;
	uint64_t size;
};

struct program {
	uint64_t overlay; /* what follows the bytes that the headers describe */
	uint64_t end;	  /* before any signature */
	bool may_embed;	  /* PyInstaller puts its archive into a section of an ELF program */
	enum obstacle packer;
	struct extent resources; /* empty unless they are most of the file */
	uint32_t resources_address;
};

/* Any other file has no room. */
struct program measure_program(const uint8_t *head, size_t head_size, uint64_t size);

/* Empty if there is none. The stream must be able to seek. */
struct extent largest_resource(struct stream *stream, const struct program *program);

#endif
