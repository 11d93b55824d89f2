/* The three compressions of payloads. FB_MAX_PAYLOAD keeps sizes within what each codec takes. */
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/caps.h"
#include "format/codecs.h"

static const struct {
	const char *name;
	uint64_t best_ratio; /* that the format can express */
} codecs[] = {
	[FATBIN_COMPRESSION_NONE] = { "stored", 1 },
	[FATBIN_COMPRESSION_ZLIB] = { "zlib", 1032 }, /* 258 bytes from two bits */
	[FATBIN_COMPRESSION_LZ4] = { "LZ4", 255 },    /* for each further byte of a length */
	[FATBIN_COMPRESSION_ZSTD] = { "zstd", ZSTD_BLOCKSIZE_MAX / 4 }, /* a block of one byte */
};

static fb_status corrupt(enum fatbin_compression compression, struct fatbin_error *error)
{
	return fb_damaged(error, 0, "corrupt: its %s data does not unpack",
			  codecs[compression].name);
}

fb_status fb_check_expansion(enum fatbin_compression compression, uint64_t packed_size,
			     uint64_t size, struct fatbin_error *error)
{
	if (size / codecs[compression].best_ratio > packed_size)
		return corrupt(compression, error);
	return FATBIN_OK;
}

fb_status fb_decompress(enum fatbin_compression compression, const void *packed, size_t packed_size,
			void *out, size_t size, struct fatbin_error *error)
{
	bool exhausted = false;
	bool whole = false;

	if (compression == FATBIN_COMPRESSION_ZLIB) {
		uLongf got = (uLongf)size;
		int status = uncompress(out, &got, packed, (uLong)packed_size);

		exhausted = status == Z_MEM_ERROR;
		whole = status == Z_OK && got == size;
	} else if (compression == FATBIN_COMPRESSION_LZ4) {
		whole = LZ4_decompress_safe(packed, out, (int)packed_size, (int)size) == (int)size;
	} else if (packed_size >= 4 && fb_le32(packed) == ZSTD_MAGICNUMBER) {
		/* One current frame only: many builds of zstd also decode its drafts of before 1.0.
		 */
		size_t frame = ZSTD_findFrameCompressedSize(packed, packed_size);
		size_t got =
			ZSTD_isError(frame) ? frame : ZSTD_decompress(out, size, packed, frame);

		exhausted = ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation;
		whole = got == size;
	}
	if (exhausted)
		return fb_no_memory(error);
	return whole ? FATBIN_OK : corrupt(compression, error);
}
