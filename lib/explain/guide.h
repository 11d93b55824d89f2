/* What the two halves of fatbin_guide_make() share. */
#ifndef FB_GUIDE_H
#define FB_GUIDE_H

#include "explain/install_parts.h"

/* Whether its programs are for Windows, which those of WSL are not. If unstated, like this one. */
bool fb_is_on_windows(const struct fatbin_gpu *gpu);

/* Appends sentences on GPUs that do not go well together in one computer (guide_mixed.c). */
void fb_warn_of_mixed_gpus(struct fb_store *store, struct fb_list *warnings,
			   const struct fatbin_gpu *const *gpus, size_t count);

#endif
