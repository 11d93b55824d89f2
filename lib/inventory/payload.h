/* Payloads: unpacking them, and the symbols of cubins and PTX. */
#ifndef FB_PAYLOAD_H
#define FB_PAYLOAD_H

#include "inventory/inventory.h"

/* Unpacks exactly size bytes, or fails. */
fb_status fb_decompress(enum fatbin_compression compression, const void *packed, size_t packed_size,
			void *out, size_t size, struct fatbin_error *error);

/* Refuses a stated size that the codec cannot reach, before memory is set aside for it. */
fb_status fb_check_expansion(const struct fb_image *image, struct fatbin_error *error);

/* The caller frees *data, which ends with an extra NUL. */
fb_status fb_load_payload(const fatbin_file *file, const struct fb_container *container,
			  const struct fb_image *image, uint8_t **data, struct fatbin_error *error);

enum fb_symbol_kind {
	FB_SYMBOL_KERNEL,
	FB_SYMBOL_VARIABLE,
	FB_SYMBOL_FUNCTION,
};

/* The figures are set for kernels only. Returns nonzero to stop. */
typedef int fb_symbol_visitor(enum fb_symbol_kind kind, const struct fatbin_kernel *symbol,
			      void *context);

/* What a payload says of itself. */
struct fb_identity {
	uint32_t cc;
	char suffix;
	uint32_t ptx_isa;
	uint32_t toolkit;
	uint8_t abi;
	bool narrow;
};

/* Unpacks an image of SASS or PTX and visits what it defines. toolkit may be NULL. */
fb_status fb_image_symbols(const fatbin_file *file, const struct fb_container *container,
			   const struct fb_image *image, fb_symbol_visitor *visit, void *context,
			   uint32_t *toolkit, struct fatbin_error *error);

fb_status fb_cubin_symbols(const uint8_t *data, size_t size, fb_symbol_visitor *visit,
			   void *context, struct fatbin_error *error);
fb_status fb_cubin_identity(const uint8_t *data, size_t size, struct fb_identity *identity,
			    struct fatbin_error *error);

/* A lower bound on the toolkit that made a cubin, from its first bytes; or 0. */
uint32_t fb_cubin_toolkit(const uint8_t *data, size_t size);

/* The text is changed during each visit, to end the name. It must have a NUL after size bytes. */
fb_status fb_ptx_symbols(uint8_t *data, size_t size, fb_symbol_visitor *visit, void *context,
			 struct fatbin_error *error);
bool fb_is_ptx(const uint8_t *start, size_t size);

/* False if the .version or .target line is missing or cut short. */
bool fb_ptx_identity(const uint8_t *data, size_t size, struct fb_identity *identity);

/* Whether every brace is closed, as it is unless the text was cut. Needs that NUL too. */
bool fb_ptx_is_whole(const uint8_t *data, size_t size);

#endif
