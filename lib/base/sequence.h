/* Growing lists of pointers. */
#ifndef FB_SEQUENCE_H
#define FB_SEQUENCE_H

#include "base/error.h"

/* Empty when zeroed. Unless items is NULL, a NULL follows the last item. */
struct fb_sequence {
	void **items;
	size_t count;
	size_t capacity;
};

/* A NULL item, as a failed allocation gives it, is out of memory. */
fb_status fb_append(struct fb_sequence *sequence, const void *item, struct fatbin_error *error);

/* The items as one of the public interface's lists, valid until the sequence changes. */
const void *fb_as_list(const struct fb_sequence *sequence);

void fb_sort(struct fb_sequence *sequence, int (*compare)(const void *, const void *));
int fb_compare_strings(const void *left, const void *right);
void fb_sequence_free(struct fb_sequence *sequence);

#endif
