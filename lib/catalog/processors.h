/* The processors that host code is built for. */
#ifndef FB_PROCESSORS_H
#define FB_PROCESSORS_H

#include <stdbool.h>

#include "fatbin.h"

/* ELF's number, then PE's. */
static inline bool fb_is_x86_64(const struct fatbin_info *info)
{
	return info->machine == 62 || info->machine == 0x8664;
}

static inline bool fb_is_arm_64(const struct fatbin_info *info)
{
	return info->machine == 183 || info->machine == 0xaa64;
}

#endif
