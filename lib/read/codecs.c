/* The three compressions of payloads. FB_MAX_PAYLOAD keeps sizes within what each codec takes. */
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/caps.h"
#include "read/payload.h"

fb_status fb_decompress(enum fatbin_compression compression, const void *packed, size_t packed_size,
			void *out, size_t size, struct fatbin_error *error)
{
	const char *codec = "LZ4";
	bool exhausted = false;
	bool whole;

	if (compression == FATBIN_COMPRESSION_ZSTD) {
		size_t got = ZSTD_decompress(out, size, packed, packed_size);

		codec = "zstd";
		exhausted = ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation;
		whole = got == size;
	} else if (compression == FATBIN_COMPRESSION_ZLIB) {
		uLongf got = (uLongf)size;
		int status = uncompress(out, &got, packed, (uLong)packed_size);

		codec = "zlib";
		exhausted = status == Z_MEM_ERROR;
		whole = status == Z_OK && got == size;
	} else {
		whole = LZ4_decompress_safe(packed, out, (int)packed_size, (int)size) == (int)size;
	}
	if (exhausted)
		return fb_no_memory(error);
	return whole ? FATBIN_OK
		     : fb_damaged(error, 0, "corrupt: its %s data does not unpack", codec);
}
