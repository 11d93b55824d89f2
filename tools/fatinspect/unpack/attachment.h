/* Programs and scripts that carry a package: installers, self-extractors and one-file builds. */
#ifndef FATINSPECT_ATTACHMENT_H
#define FATINSPECT_ATTACHMENT_H

#include "unpack/format.h"

struct attachment {
	struct format format; /* KIND_NONE if there is none */
	uint64_t offset;
	uint64_t size;
};

/* False for ordinary libraries and objects, whose headers account for all of their bytes. */
bool may_have_attachment(const uint8_t *head, size_t head_size, uint64_t size);

/* The stream must be able to seek. */
struct attachment find_attachment(struct stream *stream);

#endif
