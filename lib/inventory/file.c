/* Opening a file: from bytes to an inventory. */
#include <stdlib.h>

#include "base/os.h"
#include "catalog/catalog.h"
#include "catalog/late_parts.h"
#include "inventory/payload.h"
#include "inventory/runtime.h"

#define SAMPLE_SIZE 256

static fb_status list_sections(struct fb_scan *scan, struct fb_object *object)
{
	switch (scan->info->format) {
	case FATBIN_FORMAT_ELF:
		return fb_list_elf(scan, object);
	case FATBIN_FORMAT_PE:
		return fb_list_pe(scan, object);
	case FATBIN_FORMAT_COFF:
		return fb_list_coff(scan, object);
	case FATBIN_FORMAT_FATBIN:
		return fb_add_section(
			scan, object,
			(struct fb_section){ .kind = FB_SECTION_UNITS, .size = object->size });
	case FATBIN_FORMAT_CUBIN:
	case FATBIN_FORMAT_PTX:
		return fb_read_bare_image(scan, object);
	case FATBIN_FORMAT_ARCHIVE:
		return FATBIN_OK;
	default:
		return fb_fail(scan->error, FATBIN_ERROR_FORMAT, "%s",
			       object->size ? "not a program, library, object, fat binary, cubin "
					      "or PTX file"
					    : "the file is empty");
	}
}

static fb_status find_containers(fatbin_file *file, struct fb_scan *scan, struct fb_object *object,
				 enum fb_pass pass)
{
	size_t before = file->containers.count;

	scan->pass = pass;
	FB_TRY(file->info.format == FATBIN_FORMAT_ARCHIVE ? fb_read_archive(scan, object)
							  : fb_read_sections(scan, object));
	file->unlinked = object->unlinked;
	file->windows = scan->windows;
	file->sampled = scan->sampled;
	if (pass == FB_PASS_SWEEP && file->containers.count == before)
		return FATBIN_OK;
	FB_TRY(fb_prepare_blocks(file, scan->error));
	return fb_group_containers(file, scan->error);
}

static fb_status add_late_parts(struct fb_scan *scan)
{
	struct fb_late_part part;

	for (size_t i = 0; scan->info->soname && fb_late_part(scan->info->soname, i, &part); i++)
		FB_TRY(fb_add_import(scan, part.name, true, part.optional));
	return FATBIN_OK;
}

static fb_status take_inventory(fatbin_file *file, struct fb_scan *scan, struct fb_object *object,
				const struct fatbin_open_options *options)
{
	struct fatbin_info *info = &file->info;
	size_t size = (size_t)fb_min(object->size, FATBIN_IDENTIFY_SIZE);
	const uint8_t *start;
	const char *name;
	bool thorough;

	FB_TRY(fb_read(object->reader, 0, size, &start, scan->error));
	info->format = fatbin_identify(start, size);
	FB_TRY(list_sections(scan, object));
	if (fb_is_bare_image(file)) {
		/* Whoever names such a file means to load it, whatever it defines. */
		fb_container_at(file, 0)->content = FB_CONTENT_CODE;
		file->toolkit = fb_image_at(file, fb_container_at(file, 0), 0)->toolkit;
	}
	FB_TRY(find_containers(file, scan, object, FB_PASS_USUAL));
	file->library_name = info->soname;
	/* Archives have no name inside. */
	if (info->format == FATBIN_FORMAT_ARCHIVE && options->name)
		FB_TRY(fb_keep_name(scan, fb_base_name(options->name), false, &file->library_name));
	name = file->library_name;
	file->dispatches = name && fb_library_dispatches(name);
	file->guarded = name && fb_library_is_guarded(name);
	thorough = options->sweep != FATBIN_SWEEP_IF_CUDA || scan->uses_cuda || file->dispatches;
	if (options->sweep == FATBIN_SWEEP_ALWAYS || (file->units.pooled && thorough))
		FB_TRY(find_containers(file, scan, object, FB_PASS_SWEEP));
	info->bits = object->bits;
	info->container_count = file->containers.count;
	if (object->unlinked)
		return FATBIN_OK;
	FB_TRY(add_late_parts(scan));
	return fb_find_runtime(file, scan, object, thorough);
}

/* Takes over the source's descriptor. */
static fb_status open_source(struct fb_source source, const char *path, size_t sample_size,
			     const struct fatbin_open_options *caller_options, fatbin_file **file,
			     struct fatbin_error *error)
{
	struct fb_reader reader = { .source = &source };
	struct fb_object object = { .reader = &reader, .size = source.size };
	struct fatbin_open_options options;
	struct fb_scan scan;
	fatbin_file *opened;
	fb_status status = fb_copy_options(&options, sizeof(options), caller_options, error);

	if (!status && ((unsigned)options.sweep > FATBIN_SWEEP_ALWAYS || options.reserved))
		status = fb_fail(error, FATBIN_ERROR_ARGUMENT, "unknown option for opening a file");
	opened = status ? NULL : calloc(1, sizeof(*opened));
	if (!opened) {
		if (!source.memory)
			fb_os_close(source.fd);
		return status ? status : fb_no_memory(error);
	}
	opened->source = source;
	opened->info.size = source.size;
	opened->info.targets = &opened->code_targets;
	scan = (struct fb_scan){ .info = &opened->info,
				 .containers = &opened->containers,
				 .images = &opened->images,
				 .imports = &opened->imports,
				 .targets = &opened->all_targets,
				 .names = &opened->pool,
				 .path = path,
				 .error = error,
				 .sample_size = sample_size,
				 .stored_bytes = source.size };
	if (!options.name)
		options.name = path;
	status =
		fb_source_confirm(&source, take_inventory(opened, &scan, &object, &options), error);
	free(object.sections.items);
	fb_reader_release(&reader);
	if (status)
		fatbin_close(opened);
	else
		*file = opened;
	return status;
}

static fb_status open_path(const char *path, size_t sample_size,
			   const struct fatbin_open_options *options, fatbin_file **file,
			   struct fatbin_error *error)
{
	struct fb_source source = { 0 };

	*file = NULL;
	FB_TRY(fb_os_open(path, &source.fd, &source.size, error));
	return open_source(source, path, sample_size, options, file, error);
}

fb_status fb_open_sample(const char *path, const struct fatbin_open_options *options,
			 fatbin_file **file, struct fatbin_error *error)
{
	return open_path(path, SAMPLE_SIZE, options, file, error);
}

enum fatbin_status fatbin_open(const char *path, const struct fatbin_open_options *options,
			       fatbin_file **file, struct fatbin_error *error)
{
	return open_path(path, 0, options, file, error);
}

enum fatbin_status fatbin_open_memory(const void *data, size_t size,
				      const struct fatbin_open_options *options, fatbin_file **file,
				      struct fatbin_error *error)
{
	struct fb_source source = { .memory = size ? data : "", .fd = -1, .size = size };

	*file = NULL;
	return open_source(source, NULL, 0, options, file, error);
}

enum fatbin_status fatbin_open_descriptor(intptr_t descriptor,
					  const struct fatbin_open_options *options,
					  fatbin_file **file, struct fatbin_error *error)
{
	struct fb_source source = { 0 };

	*file = NULL;
	FB_TRY(fb_os_duplicate(descriptor, &source.fd, &source.size, error));
	return open_source(source, NULL, 0, options, file, error);
}

void fatbin_close(fatbin_file *file)
{
	if (!file)
		return;
	fb_source_release(&file->source);
	free(file->containers.items);
	free(file->images.items);
	free(file->imports.items);
	fb_release_blocks(file->blocks);
	fb_units_release(&file->units);
	fb_targets_clear(&file->all_targets);
	fb_targets_clear(&file->code_targets);
	fb_pool_free(&file->pool);
	free(file);
}

const struct fatbin_info *fatbin_file_info(const fatbin_file *file)
{
	return &file->info;
}

const struct fatbin_import *fatbin_file_import(const fatbin_file *file, size_t index)
{
	const struct fatbin_import *imports = file->imports.items;

	return index < file->imports.count ? &imports[index] : NULL;
}

const struct fatbin_container *fatbin_file_container(const fatbin_file *file, size_t index)
{
	return index < file->containers.count ? &fb_container_at(file, index)->api : NULL;
}

const struct fatbin_image *fatbin_file_image(const fatbin_file *file, size_t container,
					     size_t index)
{
	const struct fatbin_container *found = fatbin_file_container(file, container);

	if (!found || index >= found->image_count)
		return NULL;
	return &fb_image_at(file, fb_container_at(file, container), index)->api;
}
