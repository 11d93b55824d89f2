/* Searching a range of a source for byte strings. */
#ifndef FB_SEARCH_H
#define FB_SEARCH_H

#include "base/reader.h"

#define FB_MAX_PATTERNS 12

/* A byte string to search for, with the indices of its rarest and second rarest byte. */
struct fb_pattern {
	const char *bytes;
	size_t length;
	size_t anchor;
	size_t second_anchor;
};

/* Patterns to search for in one pass, which only moves forwards. Empty when zeroed. */
struct fb_finder {
	const struct fb_pattern *patterns[FB_MAX_PATTERNS];
	uint64_t absent_before[FB_MAX_PATTERNS];
	size_t count;
	size_t found; /* the index of the pattern at the last hit */
};

/* These move *offset to the next occurrence that ends by end, or to end if there is none. */
fb_status fb_search(struct fb_reader *reader, const struct fb_pattern *pattern, uint64_t *offset,
		    uint64_t end, struct fatbin_error *error);
fb_status fb_search_any(struct fb_reader *reader, struct fb_finder *finder, uint64_t *offset,
			uint64_t end, struct fatbin_error *error);

#endif
