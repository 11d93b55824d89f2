#include "catalog/gpus.h"

#include "base/bytes.h"

/*
 * Where no first driver is published, the branch stands for it. The drivers of 11.0 are the first
 * that also run the later 11.x runtimes.
 */
static const struct fb_release releases[] = {
	{ FB_CUDA(3, 0), 20, 195, "195.36.15", "195" },
	{ FB_CUDA(3, 1), 21, 256, "256.40", "256" },
	{ FB_CUDA(3, 2), 22, 260, "260.19.26", "260" },
	{ FB_CUDA(4, 0), 23, 270, "270.41.19", "270" },
	{ FB_CUDA(4, 1), 30, 285, "285.05.33", "285" },
	{ FB_CUDA(4, 2), 30, 295, "295.41", "295" },
	{ FB_CUDA(5, 0), 31, 302, "304", "302" },
	{ FB_CUDA(5, 5), 32, 319, "319", "319" },
	{ FB_CUDA(6, 0), 40, 331, "331", "331" },
	{ FB_CUDA(6, 5), 41, 340, "340", "340" },
	{ FB_CUDA(7, 0), 42, 346, "346.46", "347.62" },
	{ FB_CUDA(7, 5), 43, 352, "352.31", "353.66" },
	{ FB_CUDA(8, 0), 50, 361, "375.26", "376.51" },
	{ FB_CUDA(9, 0), 60, 384, "384.81", "385.54" },
	{ FB_CUDA(9, 1), 61, 387, "390.46", "391.29" },
	{ FB_CUDA(9, 2), 62, 396, "396.26", "397.44" },
	{ FB_CUDA(10, 0), 63, 400, "410.48", "411.31" },
	{ FB_CUDA(10, 1), 64, 418, "418.39", "418.96" },
	{ FB_CUDA(10, 2), 65, 440, "440.33", "441.22" },
	{ FB_CUDA(11, 0), 70, 445, "450.80.02", "452.39" },
	{ FB_CUDA(11, 1), 71, 455, "455.23", "456.38" },
	{ FB_CUDA(11, 2), 72, 460, "460.27.03", "460.82" },
	{ FB_CUDA(11, 3), 73, 465, "465.19.01", "465.89" },
	{ FB_CUDA(11, 4), 74, 470, "470.42.01", "471.11" },
	{ FB_CUDA(11, 5), 75, 495, "495.29.05", "496.04" },
	{ FB_CUDA(11, 6), 76, 510, "510.39.01", "511.23" },
	{ FB_CUDA(11, 7), 77, 515, "515.43.04", "516.01" },
	{ FB_CUDA(11, 8), 78, 520, "520.61.05", "520.06" },
	{ FB_CUDA(12, 0), 80, 525, "525.60.13", "527.41" },
	{ FB_CUDA(12, 1), 81, 530, "530.30.02", "531.14" },
	{ FB_CUDA(12, 2), 82, 535, "535.54.03", "536.25" },
	{ FB_CUDA(12, 3), 83, 545, "545.23.06", "545.84" },
	{ FB_CUDA(12, 4), 84, 550, "550.54.14", "551.61" },
	{ FB_CUDA(12, 5), 85, 555, "555.42.02", "555.85" },
	{ FB_CUDA(12, 6), 85, 560, "560.28.03", "560.76" },
	{ FB_CUDA(12, 7), 86, 565, "565", "565" },
	{ FB_CUDA(12, 8), 87, 570, "570.26", "570.65" },
	{ FB_CUDA(12, 9), 88, 575, "575.51.03", "576.02" },
	{ FB_CUDA(13, 0), 90, 580, "580.65.06", "580" },
	{ FB_CUDA(13, 1), 91, 590, "590.44.01", "590" },
	{ FB_CUDA(13, 2), 92, 595, "595.45.04", "595" },
	{ FB_CUDA(13, 3), 93, 610, "610.43.02", "610" },
	{ FB_CUDA(13, 4), 94, 615, "615.71.09", "615" },
	{ FB_CUDA(13, 5), 95, 620, "620.70.06", "620" },
};

const struct fb_release *fb_release_at(size_t index)
{
	return index < FB_COUNT(releases) ? &releases[index] : NULL;
}

const struct fb_release *fb_newest_release(void)
{
	return &releases[FB_COUNT(releases) - 1];
}

const struct fb_release *fb_release(uint32_t cuda)
{
	const struct fb_release *release = fb_newest_release();

	while (release > releases && release->cuda > cuda)
		release--;
	return release;
}

const struct fb_release *fb_release_for_isa(uint32_t ptx_isa)
{
	for (size_t i = 0; i < FB_COUNT(releases); i++)
		if (releases[i].ptx_isa >= ptx_isa)
			return &releases[i];
	return NULL;
}

uint32_t fb_driver_for_runtime(uint32_t runtime)
{
	/* From 11.0 on, any driver of the same major version will do. */
	return runtime >= FB_CUDA(11, 0) ? runtime / 1000 * 1000 : runtime;
}
