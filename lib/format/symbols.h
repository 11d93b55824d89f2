/* The functions that a linked file imports and exports. Tables that make no sense are passed over.
 */
#ifndef FB_SYMBOLS_H
#define FB_SYMBOLS_H

#include "format/scan.h"

/* Adds what an ELF file's undefined symbols say to the signs of the scan. */
fb_status fb_read_imported_symbols(struct fb_scan *scan, const struct fb_object *object);

/* The hash by which exports are offered: GNU's, less its lowest bit. */
uint32_t fb_export_hash(const char *name);

/* Most names are never read: ELF files store their hashes. Long names are cut. */
struct fb_export_visitor {
	bool (*wants)(uint32_t hash, void *context);
	void (*take)(uint32_t hash, const char *name, void *context);
	void *context;
};

/* Offers each function that the file exports, but weak ones, which stem from headers. */
fb_status fb_visit_exports(struct fb_scan *scan, const struct fb_object *object,
			   const struct fb_export_visitor *visitor);

#endif
