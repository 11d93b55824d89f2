#include "common/util.h"

#include <stdio.h>

void *must(void *allocated)
{
	if (!allocated) {
		fprintf(stderr, "%s: out of memory\n", program_name);
		_Exit(EXIT_TROUBLE);
	}
	return allocated;
}

void *zeroed(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

char *copy_of(const char *string)
{
	size_t size = strlen(string) + 1;

	return memcpy(must(malloc(size)), string, size);
}

char *text_of_list(const char *format, va_list arguments)
{
	char start[256] = "";
	va_list again;
	size_t size;
	char *text;

	va_copy(again, arguments);
	size = (size_t)vsnprintf(start, sizeof(start), format, again) + 1;
	va_end(again);
	if (size <= sizeof(start))
		return copy_of(start);
	text = zeroed(size, 1);
	vsnprintf(text, size, format, arguments);
	return text;
}

char *text_of(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = text_of_list(format, arguments);
	va_end(arguments);
	return text;
}

void append(char **string, const char *format, ...)
{
	size_t length = *string ? strlen(*string) : 0;
	va_list arguments;
	char *more;

	va_start(arguments, format);
	more = text_of_list(format, arguments);
	va_end(arguments);
	*string = must(realloc(*string, length + strlen(more) + 1));
	memcpy(*string + length, more, strlen(more) + 1);
	free(more);
}

void list_add(struct list *list, void *item)
{
	if (list->count == list->capacity) {
		list->capacity = list->capacity ? 2 * list->capacity : 4;
		list->items = must(realloc(list->items, list->capacity * sizeof(void *)));
	}
	list->items[list->count++] = item;
}

void list_move(struct list *to, struct list *from)
{
	for (size_t i = 0; i < from->count; i++)
		list_add(to, from->items[i]);
	list_clear(from, NULL);
}

void list_sort(struct list *list, int (*compare)(const void *, const void *))
{
	if (list->count)
		qsort(list->items, list->count, sizeof(void *), compare);
}

void list_clear(struct list *list, void (*release)(void *))
{
	for (size_t i = 0; release && i < list->count; i++)
		release(list->items[i]);
	free(list->items);
	*list = (struct list){ 0 };
}

int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void split(const char *text, const char *separators, struct list *pieces)
{
	for (;; text++) {
		size_t length = strcspn(text, separators);

		list_add(pieces, text_of("%.*s", (int)length, text));
		text += length;
		if (!*text)
			return;
	}
}

bool map_get(const json_t *map, const char *key, size_t *value)
{
	const json_t *found = json_object_get(map, key);

	*value = (size_t)json_integer_value(found);
	return found != NULL;
}

void map_set(json_t *map, const char *key, size_t value)
{
	json_object_set_new_nocheck(map, key, json_integer((json_int_t)value));
}

bool map_add(json_t *map, const char *key)
{
	if (json_object_get(map, key))
		return false;
	json_object_set_new_nocheck(map, key, json_true());
	return true;
}

bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);

	return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

char *lower_case(const char *string)
{
	char *copy = copy_of(string);

	for (char *c = copy; *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c = (char)(*c - 'A' + 'a');
	return copy;
}

static bool is_slash(char c)
{
	return c == '/' || c == '\\';
}

const char *base_name(const char *path)
{
	const char *name = path + strlen(path);

	while (name > path && !is_slash(name[-1]))
		name--;
	return name;
}

char *directory_of(const char *path)
{
	int length = (int)(base_name(path) - path);

	/* The slash stays where it is all of a root: "/" or "C:\". */
	if (length > 1 && path[length - 2] != ':')
		length--;
	return length ? text_of("%.*s", length, path) : copy_of(".");
}

char *join_path(const char *directory, const char *name)
{
	const char *slash = strchr(directory, '\\') && !strchr(directory, '/') ? "\\" : "/";

	return text_of("%s%s%s", directory, *base_name(directory) ? slash : "", name);
}

bool wildcard_match(const char *pattern, const char *text, const char *stops)
{
	const char *after_star = NULL;
	const char *retry = text;

	for (;;) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = text;
		} else if (!*pattern && strchr(stops, *text)) {
			return true;
		} else if (*text && (*pattern == *text || *pattern == '?' ||
				     (is_slash(*pattern) && is_slash(*text)))) {
			pattern++;
			text++;
		} else if (after_star && *retry) {
			pattern = after_star;
			text = ++retry;
		} else {
			return false;
		}
	}
}
