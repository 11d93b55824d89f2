/* Payloads: unpacking them, and the symbols of cubins and PTX. */
#ifndef FB_PAYLOAD_H
#define FB_PAYLOAD_H

#include "format/code.h"
#include "inventory/inventory.h"

/* The caller frees *data, which ends with an extra NUL. */
fb_status fb_load_payload(const fatbin_file *file, const struct fb_container *container,
			  const struct fb_image *image, uint8_t **data, struct fatbin_error *error);

/* Unpacks an image of SASS or PTX and visits what it defines. toolkit may be NULL. */
fb_status fb_image_symbols(const fatbin_file *file, const struct fb_container *container,
			   const struct fb_image *image, fb_symbol_visitor *visit, void *context,
			   uint32_t *toolkit, struct fatbin_error *error);

/* Lets a file keep unpacked blocks, if it has concatenated images. */
fb_status fb_prepare_blocks(fatbin_file *file, struct fatbin_error *error);
void fb_release_blocks(struct fb_block_cache *cache);

#endif
