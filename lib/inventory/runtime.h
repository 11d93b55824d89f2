/* Which CUDA runtime a linked file uses. */
#ifndef FB_RUNTIME_H
#define FB_RUNTIME_H

#include "format/scan.h"

/* Sets the runtime in the file's facts. Its bytes are searched for a static one only on request. */
fb_status fb_find_runtime(fatbin_file *file, struct fb_scan *scan, struct fb_object *object,
			  bool search);

#endif
