/* A cubin or PTX file on its own, presented as one container with one image. */
#include <stdlib.h>

#include "inventory/payload.h"
#include "format/scan.h"

static fb_status identify(struct fb_scan *scan, const uint8_t *data, struct fb_identity *identity)
{
	size_t size = (size_t)scan->file->info.size;

	if (scan->file->info.format == FATBIN_FORMAT_CUBIN)
		return fb_cubin_identity(data, size, identity, scan->error);
	if (!fb_ptx_identity(data, size, identity))
		return fb_damaged(scan->error, 0, "truncated or corrupt: the PTX has no .target");
	if (!fb_ptx_is_whole(data, size))
		return fb_damaged(scan->error, size, "truncated: the PTX ends within a function");
	return FATBIN_OK;
}

fb_status fb_read_bare_image(struct fb_scan *scan)
{
	fatbin_file *file = scan->file;
	uint64_t size = file->info.size;
	struct fb_container *container = fb_array_push(&file->containers, sizeof(*container));
	struct fb_image *image = fb_array_push(&file->images, sizeof(*image));
	struct fb_identity identity = { 0 };
	fb_status status;
	uint8_t *data;

	if (!container || !image)
		return fb_no_memory(scan->error);
	if (size > FB_MAX_PAYLOAD)
		return fb_too_many(scan->error, FB_MAX_PAYLOAD, "bytes in one image");
	container->api = (struct fatbin_container){ .section = "", .size = size, .image_count = 1 };
	/* Whoever names such a file means to load it, whatever it defines. */
	container->content = FB_CONTENT_CODE;
	image->api.stored_size = image->api.size = image->payload_size = size;
	FB_TRY(fb_load_payload(file, container, image, &data, scan->error));
	status = identify(scan, data, &identity);
	free(data);
	if (status)
		return status;
	image->api.ptx_isa = identity.ptx_isa;
	image->abi = identity.abi;
	image->narrow = identity.narrow;
	file->toolkit = identity.toolkit;
	return fb_targets_add(&file->all_targets,
			      file->info.format == FATBIN_FORMAT_CUBIN ? FB_KIND_SASS : FB_KIND_PTX,
			      identity.cc, identity.suffix, &image->api.target, scan->error);
}
