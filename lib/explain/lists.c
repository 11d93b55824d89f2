#include "explain/lists.h"

#include <stdlib.h>
#include <string.h>

void *fb_store_alloc(struct fb_store *store, size_t size)
{
	void *block = fb_pool_alloc(&store->pool, size);

	store->exhausted |= !block;
	return block;
}

const char *fb_store_string(struct fb_store *store, const char *string)
{
	const char *copy = string ? fb_pool_string(&store->pool, string) : NULL;

	store->exhausted |= string && !copy;
	return copy;
}

const char *fb_store_text(struct fb_store *store, struct fb_text *text)
{
	char *string = fb_text_take(text);
	const char *copy = fb_store_string(store, string);

	store->exhausted |= !string;
	free(string);
	return copy;
}

void fb_list_add(struct fb_store *store, struct fb_list *list, const void *item)
{
	if (!item)
		return;
	if (list->count + 1 >= list->capacity) {
		size_t capacity = list->capacity ? 4 * list->capacity : 8;
		const void **items = fb_store_alloc(store, capacity * sizeof(*items));

		if (!items)
			return;
		if (list->count)
			memcpy(items, list->items, list->count * sizeof(*items));
		list->items = items;
		list->capacity = capacity;
	}
	list->items[list->count++] = item;
}

const void *fb_list_items(const struct fb_list *list)
{
	static const void *const none[] = { NULL };

	return list->items ? list->items : none;
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

void fb_add_remedy(struct fb_store *store, struct fb_list *list, const struct fatbin_remedy *remedy)
{
	struct fatbin_remedy *copy;

	for (size_t i = 0; i < list->count; i++) {
		const struct fatbin_remedy *other = list->items[i];

		if (same_text(other->text, remedy->text) &&
		    same_text(other->command, remedy->command))
			return;
	}
	copy = fb_store_alloc(store, sizeof(*copy));
	if (!copy)
		return;
	*copy = *remedy;
	copy->text = fb_store_string(store, remedy->text);
	copy->command = fb_store_string(store, remedy->command);
	copy->driver = fb_store_string(store, remedy->driver);
	copy->target = fb_store_string(store, remedy->target);
	copy->package = fb_store_string(store, remedy->package);
	copy->version = fb_store_string(store, remedy->version);
	if (copy->text)
		fb_list_add(store, list, copy);
}

void fb_add_remedies(struct fb_store *store, struct fb_list *list,
		     const struct fatbin_remedy *const *remedies)
{
	for (; remedies && *remedies; remedies++)
		fb_add_remedy(store, list, *remedies);
}

void fb_add_worded_remedy(struct fb_store *store, struct fb_list *list, struct fatbin_remedy remedy,
			  struct fb_text *text)
{
	char *string = fb_text_take(text);

	remedy.text = string;
	store->exhausted |= !string;
	if (string)
		fb_add_remedy(store, list, &remedy);
	free(string);
}
