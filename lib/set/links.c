/*
 * Who links whom. A named file gets what its loader would give it. In a tree or an image, packages
 * load each other's libraries by ways of their own, so any file there of the right name will do.
 */
#include "set/closure.h"

struct index {
	struct fb_map by_name; /* from a name in lower case to a sequence of members */
	struct fb_sequence lists;
	struct fb_pool pool;
};

/* Beyond this many copies of a library, the nearest is no longer looked for. */
#define MAX_COMPARED 256

static fb_status add_name(struct index *index, const char *name, fb_member *member,
			  struct fatbin_error *error)
{
	struct fb_sequence *members = name ? fb_map_get(&index->by_name, name) : NULL;

	if (!members) {
		members = fb_pool_alloc(&index->pool, sizeof(*members));
		FB_TRY(fb_append(&index->lists, members, error));
		FB_TRY(fb_map_put(&index->by_name, name, members, error));
	}
	return fb_append(members, member, error);
}

/* "libcublas" for "libcublas.so.12", and "cublas64" for "cublas64_12.dll". */
static const char *family_of(struct fb_pool *pool, const char *name)
{
	char *family = fb_pool_lower(pool, name);
	char *end = family ? strstr(family, strstr(family, ".so") ? ".so" : "64_") : NULL;

	if (end)
		memcpy(end, "/", 2);
	return family;
}

static fb_status add_member(struct index *index, fb_member *member, struct fatbin_error *error)
{
	const char *name = fb_path_name(member->api.path);
	const struct fatbin_info *info = member->file ? &member->file->info : NULL;

	if (member->kind != FB_MEMBER_FILE || member->is_hidden || member->api.unopened ||
	    (info && info->format != FATBIN_FORMAT_ELF && info->format != FATBIN_FORMAT_PE))
		return FATBIN_OK;
	FB_TRY(add_name(index, fb_pool_lower(&index->pool, name), member, error));
	if (info && info->soname && info->format == FATBIN_FORMAT_ELF &&
	    !fb_same(info->soname, name))
		FB_TRY(add_name(index, fb_pool_lower(&index->pool, info->soname), member, error));
	return add_name(index, family_of(&index->pool, name), member, error);
}

static bool are_neighbours(const fb_member *a, const fb_member *b)
{
	return a->root == b->root || (!a->root->is_archive && !b->root->is_archive);
}

/* The library of that name whose path is most like the importer's. */
static fb_member *nearest(const struct index *index, const char *name, const fb_member *importer)
{
	const struct fb_sequence *members = fb_map_get(&index->by_name, name);
	fb_member *best = NULL;
	size_t longest = 0;

	for (size_t i = 0; members && i < members->count && (!best || i < MAX_COMPARED); i++) {
		fb_member *library = members->items[i];
		size_t length = 0;

		if (!are_neighbours(importer, library) || !fb_can_link(importer, library))
			continue;
		while (importer->key[length] && importer->key[length] == library->key[length])
			length++;
		if (!best || length > longest) {
			best = library;
			longest = length;
		}
	}
	return best;
}

static fb_status link_import(struct fb_linker *linker, struct index *index, fb_member *member,
			     const struct fatbin_import *import, struct fatbin_error *error)
{
	const struct fb_root *root = member->root;
	bool looks_further = !linker->set->options.no_dependencies;
	bool may_use_disk =
		looks_further && member->open_path && !root->is_image && root->is_directory;
	const char *name = fb_pool_lower(&index->pool, fb_path_name(import->name));
	fb_member *library;

	if (!name)
		return fb_no_memory(error);
	if (import->provider == FATBIN_PROVIDER_DRIVER)
		return may_use_disk ? fb_follow_imports(linker, member, import, error) : FATBIN_OK;
	library = nearest(index, name, member);
	if (library)
		return fb_add_link(member, library, error);
	if (!looks_further || import->provider != FATBIN_PROVIDER_CUDA || import->optional)
		return FATBIN_OK;
	if (may_use_disk)
		return fb_follow_imports(linker, member, import, error);
	if (root->is_environment)
		return fb_note_missing(linker, member, import, error);
	return root->is_archive ? fb_append(&member->not_found, import->name, error) : FATBIN_OK;
}

static fb_status link_all(struct fb_linker *linker, struct index *index, struct fatbin_error *error)
{
	const struct fb_sequence *entries = &linker->set->entries;
	const struct fatbin_import *import;
	size_t gathered = entries->count;

	for (size_t i = 0; i < gathered; i++)
		FB_TRY(add_member(index, entries->items[i], error));
	for (size_t i = 0; i < gathered; i++) {
		fb_member *member = entries->items[i];

		if (member->api.origin == FATBIN_ORIGIN_NAMED && member->file &&
		    fatbin_file_import(member->file, 0) && !linker->set->options.no_dependencies)
			FB_TRY(fb_follow_imports(linker, member, NULL, error));
		for (size_t k = 0; member->api.origin != FATBIN_ORIGIN_NAMED && member->file &&
				   (import = fatbin_file_import(member->file, k));
		     k++)
			FB_TRY(link_import(linker, index, member, import, error));
	}
	for (size_t i = gathered; i < entries->count; i++) {
		fb_member *member = entries->items[i];
		const fb_member *importer = (const fb_member *)member->api.needed_by;
		const char *family;

		if (!member->api.missing || !importer->file)
			continue;
		family = family_of(&index->pool, member->api.path);
		if (!family)
			return fb_no_memory(error);
		member->other_version = nearest(index, family, importer);
	}
	return FATBIN_OK;
}

/* The major versions of the set's runtimes, unless it is to run on this very machine. */
static uint64_t cuda_majors_elsewhere(const fatbin_set *set)
{
	uint64_t majors = 0;

	for (size_t i = 0; i < set->gpus.count; i++)
		if (((const struct fatbin_gpu *)set->gpus.items[i])->live)
			return 0;
	for (size_t i = 0; i < set->entries.count; i++)
		majors |= fb_cuda_major_bit(fb_member_at(&set->entries, i));
	return majors;
}

fb_status fb_link_members(fatbin_set *set, struct fatbin_error *error)
{
	struct fb_linker linker = { .set = set, .cuda_majors = cuda_majors_elsewhere(set) };
	struct index index = { 0 };
	fb_status status = link_all(&linker, &index, error);

	for (size_t i = 0; i < index.lists.count; i++)
		fb_sequence_free(index.lists.items[i]);
	fb_sequence_free(&index.lists);
	fb_map_free(&index.by_name);
	fb_pool_free(&index.pool);
	fb_linker_free(&linker);
	return status;
}
