/* Whether a file's host code can run in the computer that a GPU is in. */
#include "catalog/processors.h"

int fatbin_host_fits(const fatbin_file *file, const struct fatbin_gpu *gpu)
{
	return !gpu->arm_host || !fb_is_x86_64(fatbin_file_info(file));
}
