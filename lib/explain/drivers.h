/* Drivers and flags in words, for a file, a set or a machine alike. */
#ifndef FB_EXPLAIN_DRIVERS_H
#define FB_EXPLAIN_DRIVERS_H

#include "catalog/gpus.h"
#include "explain/lists.h"

/* A release's first driver, as the GPU's system numbers it, or as Windows does for its code. */
const char *fb_driver_name(const struct fatbin_gpu *gpu, bool windows_code,
			   const struct fb_release *release);

/* Appends the remedy that brings the GPU to a release, then cuda-compat where that would do too. */
void fb_add_driver_remedies(struct fb_store *store, struct fb_list *list,
			    const struct fatbin_gpu *gpu, bool windows_code,
			    const struct fb_release *release);

/* Appends "-gencode arch=compute_20,code=sm_21" (rebuild.c). */
void fb_say_gencode(struct fb_text *text, uint32_t cc);

#endif
