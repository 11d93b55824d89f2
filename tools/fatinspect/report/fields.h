/* Reading the report document. What is absent reads as NULL, 0, false or an empty list. */
#ifndef FATINSPECT_FIELDS_H
#define FATINSPECT_FIELDS_H

#include "common/util.h"

#define FOR_EACH(item, list)                                                                       \
	for (size_t item##_index = 0; ((item) = json_array_get((list), item##_index));             \
	     item##_index++)

static inline const json_t *field(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_null(value) ? NULL : value;
}

static inline const char *text_field(const json_t *object, const char *key)
{
	return json_string_value(field(object, key));
}

static inline unsigned long long number_field(const json_t *object, const char *key)
{
	return (unsigned long long)json_integer_value(field(object, key));
}

static inline bool flag_field(const json_t *object, const char *key)
{
	return json_is_true(field(object, key));
}

static inline bool field_is(const json_t *object, const char *key, const char *value)
{
	return text_field(object, key) && strcmp(text_field(object, key), value) == 0;
}

static inline bool has_same_field(const json_t *a, const json_t *b, const char *key)
{
	return field(a, key) == field(b, key) || json_equal(field(a, key), field(b, key));
}

static inline size_t count_of(const json_t *object, const char *key)
{
	return json_array_size(field(object, key));
}

static inline const json_t *item_of(const json_t *object, const char *key, size_t index)
{
	return json_array_get(field(object, key), index);
}

/* The item of one of the root's lists to which an index points; NULL if the index is. */
static inline const json_t *referent(const json_t *root, const char *list, const json_t *index)
{
	return json_is_integer(index) ? item_of(root, list, (size_t)json_integer_value(index))
				      : NULL;
}

static inline const json_t *package_of(const json_t *root, const json_t *file)
{
	return referent(root, "packages", field(file, "package"));
}

#endif
