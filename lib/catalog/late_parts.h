/* Libraries that another one loads by name at run time, so that no import table shows them. */
#ifndef FB_LATE_PARTS_H
#define FB_LATE_PARTS_H

#include <stdbool.h>
#include <stddef.h>

struct fb_late_part {
	char name[64];
	bool optional; /* only some releases have it */
};

/* Gives the index-th part of the library with this soname. False if there are no more. */
bool fb_late_part(const char *library, size_t index, struct fb_late_part *part);

/* Whether it is one of the parts that hold 100 MB of tables for the host, and no device code. */
bool fb_is_host_part(const char *library);

#endif
