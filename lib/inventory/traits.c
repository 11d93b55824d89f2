#include "inventory/inventory.h"

bool fb_exports_alike(const fatbin_file *a, const fatbin_file *b)
{
	const struct fb_export_sketch *left = &a->traits.exports;
	const struct fb_export_sketch *right = &b->traits.exports;
	uint32_t sampled = 0;
	uint32_t common = 0;

	/* The smallest hashes of both together are a fair sample of all their names. */
	for (uint32_t i = 0, j = 0;
	     sampled < FB_SKETCH_SIZE && (i < left->count || j < right->count); sampled++) {
		uint64_t mine = i < left->count ? left->hashes[i] : UINT64_MAX;
		uint64_t theirs = j < right->count ? right->hashes[j] : UINT64_MAX;

		common += mine == theirs;
		i += mine <= theirs;
		j += theirs <= mine;
	}
	return 2 * common > sampled;
}
