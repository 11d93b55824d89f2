#include "base/disk.h"

#include <string.h>

fb_status fb_disk_add_entry(const char *directory, const char *name, bool is_plain_file,
			    struct fb_pool *pool, struct fb_sequence *entries,
			    struct fatbin_error *error)
{
	size_t length = strlen(directory);
	size_t name_size = strlen(name) + 1;
	struct fb_disk_entry *entry;

	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return FATBIN_OK;
	entry = fb_pool_alloc(pool, sizeof(*entry) + length + name_size);
	if (entry) {
		entry->is_plain_file = is_plain_file;
		memcpy(entry->path, directory, length + 1);
		memcpy(entry->path + length, name, name_size);
	}
	return fb_append(entries, entry, error);
}

static int compare_entries(const void *left, const void *right)
{
	return strcmp((*(const struct fb_disk_entry *const *)left)->path,
		      (*(const struct fb_disk_entry *const *)right)->path);
}

fb_status fb_disk_list(const char *directory, struct fb_pool *pool, struct fb_sequence *entries,
		       struct fatbin_error *error)
{
	const char *with_slash = fb_path_join(pool, directory, "");
	fb_status status = with_slash ? fb_disk_read_names(with_slash, pool, entries, error)
				      : fb_no_memory(error);

	fb_sort(entries, compare_entries);
	return status;
}

fb_status fb_disk_split(const char *text, const char *separators, struct fb_pool *pool,
			struct fb_sequence *pieces, struct fatbin_error *error)
{
	for (;; text++) {
		size_t length = strcspn(text, separators);

		FB_TRY(fb_append(pieces, fb_pool_prefix(pool, text, length), error));
		text += length;
		if (!*text)
			return FATBIN_OK;
	}
}
