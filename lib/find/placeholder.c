/* What a failed download or checkout leaves in the place of a file. */
#include "base/bytes.h"
#include "base/error.h"

#define LONGEST_MAGIC 8

const char *fatbin_placeholder(const void *start, size_t size)
{
	const uint8_t *bytes = start;
	char text[64] = "";
	size_t zeros = 0;
	size_t skipped = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	if (!size)
		return "the file is empty";
	while (zeros < size && !bytes[zeros])
		zeros++;
	if (zeros == size || zeros >= LONGEST_MAGIC)
		return "it starts with zeros, as an interrupted download or copy does";
	while (skipped < size && fb_is_space(bytes[skipped]))
		skipped++;
	memcpy(text, bytes + skipped, (size_t)fb_min(size - skipped, sizeof(text) - 1));
	if (fb_after_prefix(text, "version https://git-lfs"))
		return "it is a Git LFS pointer, not the file itself; run \"git lfs pull\"";
	if (fb_after_prefix(text, "<!doctype html") || fb_after_prefix(text, "<html") ||
	    fb_after_prefix(text, "<head") ||
	    (fb_after_prefix(text, "<?xml") && fb_find(bytes, size, "<Error>", 7, 1)))
		return "it is a web page (HTML), as a failed download leaves it; download it again";
	return NULL;
}
