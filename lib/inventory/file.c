/* Opening a file: from bytes to an inventory. */
#include <stdlib.h>

#include "base/os.h"
#include "catalog/catalog.h"
#include "format/scan.h"

#define SAMPLE_SIZE 256

static fb_status list_sections(struct fb_scan *scan, struct fb_object *object)
{
	switch (scan->file->info.format) {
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
		return fb_read_bare_image(scan);
	case FATBIN_FORMAT_ARCHIVE:
		return FATBIN_OK;
	default:
		return fb_fail(scan->error, FATBIN_ERROR_FORMAT, "%s",
			       object->size ? "not a program, library, object, fat binary, cubin "
					      "or PTX file"
					    : "the file is empty");
	}
}

static fb_status find_containers(struct fb_scan *scan, struct fb_object *object, enum fb_pass pass)
{
	fatbin_file *file = scan->file;
	size_t before = file->containers.count;

	scan->pass = pass;
	FB_TRY(file->info.format == FATBIN_FORMAT_ARCHIVE ? fb_read_archive(scan, object)
							  : fb_read_sections(scan, object));
	file->unlinked = object->unlinked;
	if (pass == FB_PASS_SWEEP && file->containers.count == before)
		return FATBIN_OK;
	return fb_group_containers(file, scan->error);
}

static fb_status take_inventory(struct fb_scan *scan, struct fb_object *object,
				const struct fatbin_open_options *options)
{
	fatbin_file *file = scan->file;
	struct fatbin_info *info = &file->info;
	size_t size = (size_t)fb_min(object->size, FATBIN_IDENTIFY_SIZE);
	const uint8_t *start;
	const char *name;
	bool thorough;

	FB_TRY(fb_read(object->reader, 0, size, &start, scan->error));
	info->format = fatbin_identify(start, size);
	FB_TRY(list_sections(scan, object));
	FB_TRY(find_containers(scan, object, FB_PASS_USUAL));
	/* Archives have no name inside. */
	name = info->format == FATBIN_FORMAT_ARCHIVE ? options->name : info->soname;
	file->dispatches = name && fb_library_dispatches(name);
	file->guarded = name && fb_library_is_guarded(name);
	thorough = options->sweep != FATBIN_SWEEP_IF_CUDA || scan->uses_cuda || file->dispatches;
	if (options->sweep == FATBIN_SWEEP_ALWAYS || (file->units.pooled && thorough))
		FB_TRY(find_containers(scan, object, FB_PASS_SWEEP));
	info->bits = object->bits;
	info->container_count = file->containers.count;
	if (object->unlinked)
		return FATBIN_OK;
	FB_TRY(fb_add_cudnn_imports(scan));
	return fb_find_runtime(scan, object, thorough);
}

/* Takes over the source's descriptor. */
static fb_status open_source(struct fb_source source, const char *path, size_t sample_size,
			     const struct fatbin_open_options *caller_options, fatbin_file **file,
			     struct fatbin_error *error)
{
	struct fb_scan scan = { .path = path,
				.error = error,
				.sample_size = sample_size,
				.stored_bytes = source.size };
	struct fb_reader reader = { .source = &source };
	struct fb_object object = { .reader = &reader, .size = source.size };
	struct fatbin_open_options options;
	fb_status status = fb_copy_options(&options, sizeof(options), caller_options, error);

	if (!status && ((unsigned)options.sweep > FATBIN_SWEEP_ALWAYS || options.reserved))
		status = fb_fail(error, FATBIN_ERROR_ARGUMENT, "unknown option for opening a file");
	scan.file = status ? NULL : calloc(1, sizeof(*scan.file));
	if (!scan.file) {
		if (!source.memory)
			fb_os_close(source.fd);
		return status ? status : fb_no_memory(error);
	}
	scan.file->source = source;
	scan.file->info.size = source.size;
	scan.file->info.targets = &scan.file->code_targets;
	if (!options.name)
		options.name = path;
	status = fb_source_confirm(&source, take_inventory(&scan, &object, &options), error);
	free(object.sections.items);
	fb_reader_release(&reader);
	if (status)
		fatbin_close(scan.file);
	else
		*file = scan.file;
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
