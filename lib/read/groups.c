/*
 * A large library has thousands of containers but only a few different lists of images. A verdict
 * needs to know just whether each list has some container with code, so few payloads are unpacked.
 */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "read/file.h"

struct sorted {
	const struct fb_container *container;
	const struct fb_image *images;
};

/* What a pick depends on, besides the target. */
static uint64_t traits(const struct fb_image *image)
{
	return (uint64_t)image->api.ptx_isa << 16 | (uint64_t)image->abi << 8 |
	       (image->api.compression == FATBIN_COMPRESSION_ZSTD ? 2U : 0U) | image->narrow;
}

static int compare_lists(const struct sorted *a, const struct sorted *b)
{
	size_t count = a->container->api.image_count;
	int order = fb_compare(a->container->api.role, b->container->api.role);

	if (!order)
		order = fb_compare(count, b->container->api.image_count);
	for (size_t i = 0; !order && i < count; i++) {
		const struct fatbin_target *target = a->images[i].api.target;
		const struct fatbin_target *other = b->images[i].api.target;

		order = target == other ? fb_compare(traits(&a->images[i]), traits(&b->images[i]))
					: strcmp(target->name, other->name);
	}
	return order;
}

/* Within a group the smallest comes first: it is the quickest to unpack. */
static int compare(const void *left, const void *right)
{
	const struct sorted *a = left;
	const struct sorted *b = right;
	int order = compare_lists(a, b);

	if (!order)
		order = fb_compare(a->container->api.size, b->container->api.size);
	return order ? order : (a->container > b->container) - (a->container < b->container);
}

static fb_status form_groups(fatbin_file *file, struct sorted *sorted, struct fatbin_error *error)
{
	size_t count = file->containers.count;
	struct fb_group *group = NULL;

	for (size_t i = 0; i < count; i++) {
		sorted[i].container = fb_container_at(file, i);
		if (sorted[i].container->api.image_count)
			sorted[i].images = fb_image_at(file, sorted[i].container, 0);
	}
	qsort(sorted, count, sizeof(*sorted), compare);
	for (size_t i = 0; i < count; i++) {
		if (!group || compare_lists(&sorted[i - 1], &sorted[i]) != 0) {
			group = fb_array_push(&file->groups, sizeof(*group));
			if (!group)
				return fb_no_memory(error);
			group->first = i;
		}
		group->count++;
		file->grouped[i] = (size_t)(sorted[i].container - fb_container_at(file, 0));
	}
	return FATBIN_OK;
}

/* What lies among the data may come from any toolkit, and says nothing of the file's own. */
static void note_toolkit(fatbin_file *file, const struct fb_container *container, uint32_t toolkit)
{
	if (container->api.role != FATBIN_ROLE_DATA && toolkit > file->toolkit)
		file->toolkit = toolkit;
}

static fb_status try_witnesses(fatbin_file *file, struct fb_group *group, enum fb_prospect prospect,
			       struct fatbin_error *error)
{
	for (size_t i = 0; i < group->count && group->content != FB_CONTENT_CODE; i++) {
		size_t index = file->grouped[group->first + i];
		enum fb_content content;
		uint32_t toolkit = 0;

		if (fb_container_prospect(file, fb_container_at(file, index)) != prospect)
			continue;
		FB_TRY(fb_container_content(file, fb_container_at(file, index), &content, &toolkit,
					    error));
		note_toolkit(file, fb_container_at(file, index), toolkit);
		if (content > group->content) {
			group->content = content;
			group->witness = index;
		}
	}
	return FATBIN_OK;
}

/* The oldest toolkit that can have made an image, by its header; or 0. */
static uint32_t oldest_maker(const struct fb_image *image)
{
	const struct fb_release *release = fb_release_for_isa(image->api.ptx_isa);

	if (image->abi >= 8)
		return image->api.target->cc < 100 ? FB_CUDA(13, 0) : FB_CUDA(12, 8);
	return image->api.ptx_isa && release ? release->cuda : 0;
}

static fb_status note_targets(fatbin_file *file, const struct fb_container *container,
			      struct fatbin_error *error)
{
	for (size_t i = 0; i < container->api.image_count; i++) {
		const struct fb_image *image = fb_image_at(file, container, i);

		FB_TRY(fb_targets_include(&file->code_targets, image->api.target, error));
		note_toolkit(file, container, oldest_maker(image));
	}
	return FATBIN_OK;
}

static bool is_ordinary(const fatbin_file *file, enum fatbin_role role)
{
	return role == FATBIN_ROLE_UNIT || role == FATBIN_ROLE_LINKED ||
	       (role == FATBIN_ROLE_INPUT && file->unlinked);
}

/* A relocatable unit of device functions breaks the link that needs it. */
static bool matters(const struct fb_container *container, enum fb_content content)
{
	return content >=
	       (container->api.role == FATBIN_ROLE_INPUT ? FB_CONTENT_FUNCTIONS : FB_CONTENT_CODE);
}

static fb_status survey_groups(fatbin_file *file, struct fatbin_error *error)
{
	file->pooled = true;
	for (size_t i = 0; i < file->groups.count; i++) {
		struct fb_group *group = fb_group_at(file, i);
		const struct fb_container *witness;

		FB_TRY(try_witnesses(file, group, FB_PROSPECT_CERTAIN, error));
		FB_TRY(try_witnesses(file, group, FB_PROSPECT_LIKELY, error));
		FB_TRY(try_witnesses(file, group, FB_PROSPECT_UNLIKELY, error));
		witness = fb_container_at(file, group->witness);
		group->counts = matters(witness, group->content);
		if (!group->counts)
			continue;
		FB_TRY(note_targets(file, witness, error));
		if (is_ordinary(file, witness->api.role))
			file->pooled = false;
	}
	for (size_t i = 0; !file->pooled && i < file->groups.count; i++) {
		struct fb_group *group = fb_group_at(file, i);

		group->counts &= is_ordinary(file, fb_container_at(file, group->witness)->api.role);
	}
	return FATBIN_OK;
}

fb_status fb_group_containers(fatbin_file *file, struct fatbin_error *error)
{
	size_t count = file->containers.count;
	struct sorted *sorted = calloc(count + 1, sizeof(*sorted));
	fb_status status;

	free(file->grouped);
	file->groups.count = 0;
	file->grouped = calloc(count + 1, sizeof(*file->grouped));
	status = sorted && file->grouped ? form_groups(file, sorted, error) : fb_no_memory(error);
	free(sorted);
	return status ? status : survey_groups(file, error);
}

enum fatbin_status fatbin_container_counts(const fatbin_file *file, size_t container, int *counts,
					   struct fatbin_error *error)
{
	struct fb_container *found;
	enum fb_content content;

	*counts = 0;
	if (container >= file->containers.count)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT, "no such container");
	found = fb_container_at(file, container);
	if (!file->pooled && !is_ordinary(file, found->api.role))
		return FATBIN_OK;
	FB_TRY(fb_container_content(file, found, &content, NULL, error));
	*counts = matters(found, content);
	return FATBIN_OK;
}
