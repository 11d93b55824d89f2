#include "base/search.h"

/* A search grows its reads up to a size that still fits the processor's cache. */
#define SMALLEST_STEP 256
#define LARGEST_STEP (128 * FB_KIB)
#define BLOCK 256
/* Where the anchor is common, so many blocks are sifted before memchr() gets another try. */
#define BLOCKS_IN_A_ROW 32

/* A fixed count and no branch let the compiler test many bytes at once. */
static bool has_pair(const uint8_t *first, const uint8_t *second, uint8_t a, uint8_t b)
{
	uint8_t found = 0;

	for (size_t i = 0; i < BLOCK; i++)
		found |= (uint8_t)(-(first[i] == a) & -(second[i] == b));
	return found;
}

/* The first of count places at which the pattern starts, or count. */
static size_t find(const uint8_t *data, size_t count, const struct fb_pattern *pattern)
{
	const uint8_t *first = data + pattern->anchor;
	const uint8_t *second = data + pattern->second_anchor;
	uint8_t a = (uint8_t)pattern->bytes[pattern->anchor];
	uint8_t b = (uint8_t)pattern->bytes[pattern->second_anchor];
	size_t sift_from = 0;

	for (size_t at = 0; at < count;) {
		const uint8_t *hit = memchr(first + at, a, count - at);
		size_t skipped;

		if (!hit)
			break;
		skipped = (size_t)(hit - first) - at;
		at += skipped;
		if (second[at] == b && memcmp(data + at, pattern->bytes, pattern->length) == 0)
			return at;
		if (++at < sift_from || skipped > 2 * BLOCK)
			continue;
		for (int i = 0; i < BLOCKS_IN_A_ROW && count - at >= BLOCK &&
				!has_pair(first + at, second + at, a, b);
		     i++)
			at += BLOCK;
		sift_from = at + BLOCK;
	}
	return count;
}

/* Lowers *first to the first hit among the bytes from start on, which reach past *first. */
static bool find_any(struct fb_finder *finder, const uint8_t *bytes, uint64_t start, size_t size,
		     uint64_t *first)
{
	bool found = false;

	for (size_t i = 0; i < finder->count; i++) {
		const struct fb_pattern *pattern = finder->patterns[i];
		uint64_t from = fb_max(start, finder->absent_before[i]);
		uint64_t to;

		if (size < pattern->length)
			continue;
		to = fb_min(*first, start + size - pattern->length + 1);
		if (from >= to)
			continue;
		from += find(bytes + (from - start), (size_t)(to - from), pattern);
		finder->absent_before[i] = from;
		if (from < to) {
			*first = from;
			finder->found = i;
			found = true;
		}
	}
	return found;
}

fb_status fb_search_any(struct fb_reader *reader, struct fb_finder *finder, uint64_t *offset,
			uint64_t end, struct fatbin_error *error)
{
	uint64_t step = SMALLEST_STEP;
	size_t longest = 1;

	for (size_t i = 0; i < finder->count; i++)
		longest = (size_t)fb_max(longest, finder->patterns[i]->length);
	while (*offset < end) {
		uint64_t start = *offset;
		uint64_t ready = fb_buffered(reader, start);
		size_t size = (size_t)fb_min(ready >= longest ? ready : step, end - start);
		const uint8_t *bytes;

		FB_TRY(fb_read(reader, start, size, &bytes, error));
		*offset = start + size == end ? end : start + size - (longest - 1);
		if (find_any(finder, bytes, start, size, offset))
			return FATBIN_OK;
		step = fb_min(4 * step, LARGEST_STEP);
	}
	*offset = end;
	return FATBIN_OK;
}

fb_status fb_search(struct fb_reader *reader, const struct fb_pattern *pattern, uint64_t *offset,
		    uint64_t end, struct fatbin_error *error)
{
	struct fb_finder finder = { .patterns = { pattern }, .count = 1 };

	return fb_search_any(reader, &finder, offset, end, error);
}
