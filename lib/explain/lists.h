/* The strings and NULL-ended lists that results are made of. */
#ifndef FB_LISTS_H
#define FB_LISTS_H

#include "base/error.h"
#include "base/memory.h"

/* Owns all that is made in it. Running out of memory is sticky: check once, at the end. */
struct fb_store {
	struct fb_pool pool;
	bool exhausted;
};

/* These return NULL if memory ran out. */
void *fb_store_alloc(struct fb_store *store, size_t size);
const char *fb_store_string(struct fb_store *store, const char *string); /* NULL stays NULL */
const char *fb_store_text(struct fb_store *store, struct fb_text *text); /* empties the text */

/* Pointers, kept in a store. Empty when zeroed. */
struct fb_list {
	const void **items;
	size_t count;
	size_t capacity;
};

/* Passes over a NULL item. */
void fb_list_add(struct fb_store *store, struct fb_list *list, const void *item);

/* The items and a NULL, for a field of type "const T *const *". Never NULL. */
const void *fb_list_items(const struct fb_list *list);

/* Appends a copy with its strings, unless the list has a remedy of the same text and command. */
void fb_add_remedy(struct fb_store *store, struct fb_list *list,
		   const struct fatbin_remedy *remedy);

/* The same for each of a list, which may be NULL. */
void fb_add_remedies(struct fb_store *store, struct fb_list *list,
		     const struct fatbin_remedy *const *remedies);

/* Like fb_add_remedy(), with the remedy's text taken from a builder, which is emptied. */
void fb_add_worded_remedy(struct fb_store *store, struct fb_list *list, struct fatbin_remedy remedy,
			  struct fb_text *text);

#endif
