/* The compressions of payloads. */
#ifndef FB_CODECS_H
#define FB_CODECS_H

#include "base/error.h"

/* Unpacks exactly size bytes, or fails. */
fb_status fb_decompress(enum fatbin_compression compression, const void *packed, size_t packed_size,
			void *out, size_t size, struct fatbin_error *error);

/* Refuses a stated size that the codec cannot reach, before memory is set aside for it. */
fb_status fb_check_expansion(enum fatbin_compression compression, uint64_t packed_size,
			     uint64_t size, struct fatbin_error *error);

#endif
