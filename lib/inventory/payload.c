/* Reading the bytes of containers and images after the file was opened. */
#include "inventory/payload.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/caps.h"
#include "base/os.h"

static fb_status read_stored(const fatbin_file *file, const struct fb_container *container,
			     uint64_t offset, void *buffer, size_t size, struct fatbin_error *error)
{
	struct fb_source member = { 0 };
	fb_status status;

	if (!container->path)
		return fb_source_read(&file->source, offset, buffer, size, error);
	/* A thin archive can have more members than a process may keep open. */
	FB_TRY(fb_os_open(container->path, &member.fd, &member.size, error));
	/* The range was there at the scan, so a member that now ends before it has shrunk. */
	member.size = offset + size;
	status = fb_source_read(&member, offset, buffer, size, error);
	fb_os_close(member.fd);
	return status;
}

static fb_status blame(const struct fb_image *image, fb_status status, struct fatbin_error *error)
{
	char where[80];

	if (status == FATBIN_ERROR_DAMAGED && error) {
		snprintf(where, sizeof(where), "image at offset %llu",
			 (unsigned long long)image->payload_offset);
		fb_error_prefix(error, image->api.target->name, where);
		error->offset = image->payload_offset;
	}
	return status;
}

static fb_status unpack(const fatbin_file *file, const struct fb_container *container,
			const struct fb_image *image, void *out, struct fatbin_error *error)
{
	size_t packed_size = (size_t)image->payload_size;
	fb_status status;
	void *packed;

	if (!image->api.compression || image->api.opaque)
		return read_stored(file, container, image->payload_offset, out, packed_size, error);
	if (image->payload_size > FB_MAX_PAYLOAD)
		return fb_too_many(error, FB_MAX_PAYLOAD, "bytes in one image");
	packed = malloc(packed_size + 1);
	if (!packed)
		return fb_no_memory(error);
	status = read_stored(file, container, image->payload_offset, packed, packed_size, error);
	if (!status)
		status = fb_decompress(image->api.compression, packed, packed_size, out,
				       (size_t)image->api.size, error);
	free(packed);
	return blame(image, status, error);
}

fb_status fb_load_payload(const fatbin_file *file, const struct fb_container *container,
			  const struct fb_image *image, uint8_t **data, struct fatbin_error *error)
{
	size_t size = (size_t)image->api.size;
	fb_status status;

	*data = NULL;
	FB_TRY(blame(image, fb_check_expansion(image, error), error));
	*data = malloc(size + 1);
	if (!*data)
		return fb_no_memory(error);
	(*data)[size] = 0;
	status = unpack(file, container, image, *data, error);
	if (status) {
		free(*data);
		*data = NULL;
	}
	return status;
}

fb_status fb_image_symbols(const fatbin_file *file, const struct fb_container *container,
			   const struct fb_image *image, fb_symbol_visitor *visit, void *context,
			   uint32_t *toolkit, struct fatbin_error *error)
{
	enum fatbin_code code = image->api.target->code;
	size_t size = (size_t)image->api.size;
	fb_status status;
	uint8_t *data;

	if (image->api.opaque || (code != FATBIN_CODE_SASS && code != FATBIN_CODE_PTX))
		return FATBIN_OK;
	FB_TRY(fb_load_payload(file, container, image, &data, error));
	status = code == FATBIN_CODE_SASS ? fb_cubin_symbols(data, size, visit, context, error)
					  : fb_ptx_symbols(data, size, visit, context, error);
	if (toolkit && code == FATBIN_CODE_SASS)
		*toolkit = fb_cubin_toolkit(data, size);
	free(data);
	return blame(image, status, error);
}

static fb_status check_request(const void *found, uint64_t size, size_t capacity,
			       struct fatbin_error *error)
{
	if (!found)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT, "no such container or image");
	if (size > capacity)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT, "the buffer must hold %llu bytes",
			       (unsigned long long)size);
	return FATBIN_OK;
}

enum fatbin_status fatbin_container_read(const fatbin_file *file, size_t container, void *buffer,
					 size_t capacity, struct fatbin_error *error)
{
	const struct fatbin_container *found = fatbin_file_container(file, container);

	FB_TRY(check_request(found, found ? found->size : 0, capacity, error));
	return read_stored(file, fb_container_at(file, container), found->offset, buffer,
			   (size_t)found->size, error);
}

enum fatbin_status fatbin_image_read(const fatbin_file *file, size_t container, size_t image,
				     void *buffer, size_t capacity, struct fatbin_error *error)
{
	const struct fatbin_image *found = fatbin_file_image(file, container, image);

	FB_TRY(check_request(found, found ? found->size : 0, capacity, error));
	return unpack(file, fb_container_at(file, container), (const struct fb_image *)found,
		      buffer, error);
}

struct kernel_filter {
	fatbin_kernel_visitor *visit;
	void *context;
};

static int pass_kernels(enum fb_symbol_kind kind, const struct fatbin_kernel *symbol, void *context)
{
	const struct kernel_filter *filter = context;

	return kind == FB_SYMBOL_KERNEL && filter->visit(symbol, filter->context);
}

enum fatbin_status fatbin_image_kernels(const fatbin_file *file, size_t container, size_t image,
					fatbin_kernel_visitor *visit, void *context,
					struct fatbin_error *error)
{
	const struct fatbin_image *found = fatbin_file_image(file, container, image);
	struct kernel_filter filter = { visit, context };

	FB_TRY(check_request(found, 0, 0, error));
	return fb_image_symbols(file, fb_container_at(file, container),
				(const struct fb_image *)found, pass_kernels, &filter, NULL, error);
}
