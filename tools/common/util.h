/* Memory, lists, maps and strings. Unlike the library, the tool exits when memory runs out. */
#ifndef FATINSPECT_UTIL_H
#define FATINSPECT_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((uint64_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define PRINTF(string, first)
#endif

enum exit_status {
	EXIT_GOOD = 0,
	EXIT_FAILS = 1,
	EXIT_TROUBLE = 2,
	EXIT_UNKNOWN = 3,
};

/* Each program defines it. */
extern const char program_name[];

/* Passes on what an allocation returned, unless it is NULL. */
void *must(void *allocated);
void *zeroed(size_t count, size_t size);
char *copy_of(const char *string);
char *text_of(const char *format, ...) PRINTF(1, 2);
char *text_of_list(const char *format, va_list arguments) PRINTF(1, 0);

/* Appends to a string on the heap, which may be NULL. */
void append(char **string, const char *format, ...) PRINTF(2, 3);

/* Of pointers. Empty when zeroed. */
struct list {
	void **items;
	size_t count;
	size_t capacity;
};

void list_add(struct list *list, void *item);
void list_move(struct list *to, struct list *from);
void list_sort(struct list *list, int (*compare)(const void *, const void *));

/* Empties a list. release may be NULL. */
void list_clear(struct list *list, void (*release)(void *));
int compare_strings(const void *left, const void *right);

/* Splits text at any of the separators into copies. Empty pieces are kept. */
void split(const char *text, const char *separators, struct list *pieces);

/* From any bytes to a number; a JSON object underneath. */
bool map_get(const json_t *map, const char *key, size_t *value);
void map_set(json_t *map, const char *key, size_t value);

/* Adds a key. False if it was there already. */
bool map_add(json_t *map, const char *key);

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
char *lower_case(const char *string);
const char *base_name(const char *path);
char *directory_of(const char *path);
char *join_path(const char *directory, const char *name);

/* Matches * and ? against the start of text, up to its end or to one of the stop characters. */
bool wildcard_match(const char *pattern, const char *text, const char *stops);

#endif
