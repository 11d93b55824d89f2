#include "base/sequence.h"

#include <stdlib.h>
#include <string.h>

fb_status fb_append(struct fb_sequence *sequence, const void *item, struct fatbin_error *error)
{
	if (!item)
		return fb_no_memory(error);
	if (sequence->count + 1 >= sequence->capacity) {
		size_t capacity = sequence->capacity ? 2 * sequence->capacity : 4;
		void **items = realloc(sequence->items, capacity * sizeof(void *));

		if (!items)
			return fb_no_memory(error);
		sequence->items = items;
		sequence->capacity = capacity;
	}
	sequence->items[sequence->count++] = (void *)item;
	sequence->items[sequence->count] = NULL;
	return FATBIN_OK;
}

const void *fb_as_list(const struct fb_sequence *sequence)
{
	static const void *const nothing[] = { NULL };

	return sequence->count ? (const void *)sequence->items : nothing;
}

void fb_sort(struct fb_sequence *sequence, int (*compare)(const void *, const void *))
{
	if (sequence->count)
		qsort(sequence->items, sequence->count, sizeof(void *), compare);
}

int fb_compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void fb_sequence_free(struct fb_sequence *sequence)
{
	free(sequence->items);
	*sequence = (struct fb_sequence){ 0 };
}
