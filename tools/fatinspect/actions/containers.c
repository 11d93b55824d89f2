/* --images: every container, its images, and the driver's pick. */
#include "actions/inspect.h"

static json_t *describe_image(const struct fatbin_image *image)
{
	static const char *const kinds[] = { "other", "sass", "ptx", "lto" };
	static const char *const compressions[] = { "none", "zlib", "lz4", "zstd" };

	return json_pack(
		"{ss ss sI sI ss so}", "kind", kinds[image->target->code], "arch",
		image->target->name, "stored_size", (json_int_t)image->stored_size, "size",
		(json_int_t)image->size, "compression", compressions[image->compression], "ptx_isa",
		image->ptx_isa ? json_sprintf("%u.%u", DOTTED(image->ptx_isa)) : json_null());
}

static bool add_container(const struct run *run, const fatbin_file *file, size_t index,
			  json_t *containers, struct fatbin_error *error)
{
	static const char *const roles[] = { "unit", "linked", "input", "data" };
	const struct fatbin_container *container = fatbin_file_container(file, index);
	struct fatbin_check_options options = check_options(run);
	struct fatbin_pick pick;
	json_t *images;
	json_t *results;
	int counts;

	if (fatbin_container_counts(file, index, &counts, error))
		return false;
	images = json_array();
	results = json_array();
	json_array_append_new(containers,
			      json_pack("{ss ss? sI sI ss sb so so}", "section", container->section,
					"member", container->member, "offset",
					(json_int_t)container->offset, "size",
					(json_int_t)container->size, "role", roles[container->role],
					"counts", counts, "images", images, "results", results));
	for (size_t i = 0; i < container->image_count; i++)
		json_array_append_new(images, describe_image(fatbin_file_image(file, index, i)));
	for (size_t i = 0; i < run->gpus.count; i++) {
		if (fatbin_container_pick(file, index, run->gpus.items[i], &options, &pick, error))
			return false;
		json_array_append_new(results, json_pack("{so so}", "cuda_error",
							 json_stated(pick.cuda_error), "image",
							 json_stated(pick.image)));
	}
	return true;
}

bool list_containers(const struct run *run, const fatbin_file *file, struct record *record,
		     struct fatbin_error *error)
{
	record->containers = json_array();
	for (size_t i = 0; i < fatbin_file_info(file)->container_count; i++) {
		if (!add_container(run, file, i, record->containers, error)) {
			json_array_clear(record->containers);
			return false;
		}
	}
	return true;
}
