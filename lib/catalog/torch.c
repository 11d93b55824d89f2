/* PyTorch's wheels, from its build scripts, its release notes and the wheels themselves. */
#include "catalog/builds.h"

#include "base/bytes.h"

/* torchaudio ended with 2.11, which works with all later releases of torch. */
static const struct fb_torch_release releases[] = {
	{ FB_VERSION(1, 13, 0), FB_CUDA(11, 7), "0.14.0", "0.13.0" },
	{ FB_VERSION(1, 13, 1), FB_CUDA(11, 7), "0.14.1", "0.13.1" },
	{ FB_VERSION(2, 0, 0), FB_CUDA(11, 7), "0.15.1", "2.0.1" },
	{ FB_VERSION(2, 0, 1), FB_CUDA(11, 7), "0.15.2", "2.0.2" },
	{ FB_VERSION(2, 1, 0), FB_CUDA(12, 1), "0.16.0", "2.1.0" },
	{ FB_VERSION(2, 1, 1), FB_CUDA(12, 1), "0.16.1", "2.1.1" },
	{ FB_VERSION(2, 1, 2), FB_CUDA(12, 1), "0.16.2", "2.1.2" },
	{ FB_VERSION(2, 2, 0), FB_CUDA(12, 1), "0.17.0", "2.2.0" },
	{ FB_VERSION(2, 2, 1), FB_CUDA(12, 1), "0.17.1", "2.2.1" },
	{ FB_VERSION(2, 2, 2), FB_CUDA(12, 1), "0.17.2", "2.2.2" },
	{ FB_VERSION(2, 3, 0), FB_CUDA(12, 1), "0.18.0", "2.3.0" },
	{ FB_VERSION(2, 3, 1), FB_CUDA(12, 1), "0.18.1", "2.3.1" },
	{ FB_VERSION(2, 4, 0), FB_CUDA(12, 1), "0.19.0", "2.4.0" },
	{ FB_VERSION(2, 4, 1), FB_CUDA(12, 1), "0.19.1", "2.4.1" },
	{ FB_VERSION(2, 5, 0), FB_CUDA(12, 4), "0.20.0", "2.5.0" },
	{ FB_VERSION(2, 5, 1), FB_CUDA(12, 4), "0.20.1", "2.5.1" },
	{ FB_VERSION(2, 6, 0), FB_CUDA(12, 4), "0.21.0", "2.6.0" },
	{ FB_VERSION(2, 7, 0), FB_CUDA(12, 6), "0.22.0", "2.7.0" },
	{ FB_VERSION(2, 7, 1), FB_CUDA(12, 6), "0.22.1", "2.7.1" },
	{ FB_VERSION(2, 8, 0), FB_CUDA(12, 8), "0.23.0", "2.8.0" },
	{ FB_VERSION(2, 9, 0), FB_CUDA(12, 8), "0.24.0", "2.9.0" },
	{ FB_VERSION(2, 9, 1), FB_CUDA(12, 8), "0.24.1", "2.9.1" },
	{ FB_VERSION(2, 10, 0), FB_CUDA(12, 8), "0.25.0", "2.10.0" },
	{ FB_VERSION(2, 11, 0), FB_CUDA(13, 0), "0.26.0", "2.11.0" },
	{ FB_VERSION(2, 12, 0), FB_CUDA(13, 0), "0.27.0", "2.11.0" },
	{ FB_VERSION(2, 12, 1), FB_CUDA(13, 0), "0.27.1", "2.11.0" },
	{ FB_VERSION(2, 13, 0), FB_CUDA(13, 0), "0.28.0", "2.11.0" },
	{ FB_VERSION(2, 14, 0), FB_CUDA(13, 0), "0.29.0", "2.11.0" },
	{ FB_VERSION(2, 14, 1), FB_CUDA(13, 0), "0.29.1", "2.11.0" },
	{ FB_VERSION(2, 15, 0), FB_CUDA(13, 2), "0.29.2", "2.11.1" },
	{ FB_VERSION(2, 16, 0), FB_CUDA(13, 2), "0.29.2", "2.11.1" },
};

/* A minor release, with all its patches. */
#define SERIES(major, minor) (FB_VERSION(major, minor, 0) / 1000)

/* The first series whose wheel on PyPI has CUDA for Arm too. */
#define ARM_ON_PYPI SERIES(2, 11)

struct row {
	uint32_t first_series;
	uint32_t last_series;
	uint32_t cuda;
	unsigned platforms;
	uint8_t ccs[11];
};

#define LINUX FB_LINUX_X86
#define WINDOWS FB_WINDOWS_X86
#define ARM FB_LINUX_ARM

/* Builds that a wheel's own table names, but that were not seen to be published, are left out. */
/* clang-format off */
static const struct row rows[] = {
	{ SERIES(1, 13), SERIES(2, 0),  FB_CUDA(11, 7), LINUX,   { 37, 50, 60, 70, 75, 80, 86 } },
	{ SERIES(1, 13), SERIES(2, 0),  FB_CUDA(11, 7), WINDOWS, { 37, 50, 60, 61, 70, 75, 80, 86 } },
	{ SERIES(2, 0),  SERIES(2, 7),  FB_CUDA(11, 8), LINUX,   { 37, 50, 60, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 0),  SERIES(2, 7),  FB_CUDA(11, 8), WINDOWS, { 37, 50, 60, 61, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 1),  SERIES(2, 5),  FB_CUDA(12, 1), LINUX,   { 50, 60, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 1),  SERIES(2, 5),  FB_CUDA(12, 1), WINDOWS, { 50, 60, 61, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 4),  SERIES(2, 6),  FB_CUDA(12, 4), LINUX,   { 50, 60, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 4),  SERIES(2, 6),  FB_CUDA(12, 4), WINDOWS, { 50, 60, 61, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 6),  SERIES(2, 14), FB_CUDA(12, 6), LINUX,   { 50, 60, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 6),  SERIES(2, 7),  FB_CUDA(12, 6), WINDOWS, { 50, 60, 61, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 10), SERIES(2, 14), FB_CUDA(12, 6), WINDOWS, { 50, 60, 61, 70, 75, 80, 86, 90 } },
	{ SERIES(2, 13), SERIES(2, 14), FB_CUDA(12, 6), ARM,     { 80, 90 } },
	{ SERIES(2, 7),  SERIES(2, 7),  FB_CUDA(12, 8), LINUX,   { 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 7),  SERIES(2, 7),  FB_CUDA(12, 8), WINDOWS, { 50, 60, 61, 70, 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 8),  SERIES(2, 10), FB_CUDA(12, 8), LINUX,   { 70, 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 8),  SERIES(2, 8),  FB_CUDA(12, 8), WINDOWS, { 61, 70, 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 9),  SERIES(2, 10), FB_CUDA(12, 8), WINDOWS, { 70, 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 9),  SERIES(2, 9),  FB_CUDA(12, 8), ARM,     { 80, 90, 100, 120 } },
	{ SERIES(2, 11), SERIES(2, 11), FB_CUDA(12, 8), LINUX | WINDOWS, { 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 8),  SERIES(2, 8),  FB_CUDA(12, 9), LINUX | WINDOWS, { 70, 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 13), SERIES(2, 13), FB_CUDA(12, 9), LINUX,   { 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 9),  SERIES(2, 14), FB_CUDA(13, 0), WINDOWS, { 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 11), SERIES(2, 14), FB_CUDA(13, 0), ARM,     { 80, 90, 100, 110, 120 } },
	{ SERIES(2, 16), SERIES(2, 16), FB_CUDA(13, 2), LINUX,   { 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 12), SERIES(2, 14), FB_CUDA(13, 2), WINDOWS, { 75, 80, 86, 90, 100, 120 } },
	{ SERIES(2, 15), SERIES(2, 16), FB_CUDA(13, 2), ARM,     { 80, 90, 100, 110, 120 } },
	/* These list 7.5 too, but libtorch_cuda_linalg lacks it, in whole or in part. */
	{ SERIES(2, 9),  SERIES(2, 14), FB_CUDA(13, 0), LINUX,   { 80, 86, 90, 100, 120 } },
	{ SERIES(2, 12), SERIES(2, 15), FB_CUDA(13, 2), LINUX,   { 80, 86, 90, 100, 120 } },
};
/* clang-format on */

const struct fb_torch_release *fb_torch_release_at(size_t index)
{
	return index < FB_COUNT(releases) ? &releases[index] : NULL;
}

const struct fb_torch_release *fb_newest_torch(void)
{
	return &releases[FB_COUNT(releases) - 1];
}

static struct fb_torch_build build_of(const struct fb_torch_release *release, const struct row *row,
				      enum fb_platform platform)
{
	uint32_t series = release->version / 1000;

	if (series < row->first_series || series > row->last_series || !(row->platforms & platform))
		return (struct fb_torch_build){ 0 };
	return (struct fb_torch_build){
		.release = release,
		.cuda = row->cuda,
		.on_pypi = row->cuda == release->usual_cuda &&
			   (platform == LINUX || (platform == ARM && series >= ARM_ON_PYPI)),
		.ccs = row->ccs,
	};
}

struct fb_torch_build fb_torch_build(uint32_t version, uint32_t cuda, enum fb_platform platform)
{
	struct fb_torch_build build = { 0 };

	for (size_t i = 0; i < FB_COUNT(releases); i++)
		for (size_t k = 0; !build.release && k < FB_COUNT(rows); k++)
			if (releases[i].version == version && rows[k].cuda == cuda)
				build = build_of(&releases[i], &rows[k], platform);
	return build;
}

bool fb_torch_serves(const struct fb_torch_build *build, uint32_t cc)
{
	const struct fb_architecture *architecture = fb_architecture(cc);
	bool takes_older = !architecture || architecture->board == FB_BOARD_ORDINARY;

	for (const uint8_t *built = build->ccs; built && *built; built++)
		if (*built == cc || (takes_older && *built / 10U == cc / 10 && *built < cc))
			return true;
	return false;
}

static uint32_t distance(uint32_t a, uint32_t b)
{
	return a > b ? a - b : b - a;
}

/* How many series of the table are older than a version. */
static uint32_t place_of(uint32_t version)
{
	uint32_t place = 0;

	for (size_t i = 0; i < FB_COUNT(releases); i++)
		place += releases[i].version % 1000 == 0 &&
			 releases[i].version / 1000 < version / 1000;
	return place;
}

#define DRAWBACKS 6

/* What speaks against a build, the weightiest first. False if it will not do at all. */
static bool weigh(const struct fb_torch_wish *wish, const struct fb_torch_build *build,
		  uint32_t drawbacks[DRAWBACKS])
{
	uint32_t version = build->release->version;
	uint32_t wanted = wish->version ? wish->version : fb_newest_torch()->version;
	bool older_than_gpu = false;

	for (size_t i = 0; i < wish->gpu_count; i++) {
		if (!fb_torch_serves(build, wish->gpus[i]->cc))
			return false;
		older_than_gpu |= build->cuda < fb_toolkits_for_gpu(wish->gpus[i]).first;
	}
	/* Its kernels would load, but the compilers that it brings would not know the GPU. */
	drawbacks[0] = older_than_gpu;
	drawbacks[1] = distance(place_of(version), place_of(wanted));
	drawbacks[2] = version != wanted;
	drawbacks[3] = UINT32_MAX - version;
	/* Such a driver runs its machine code, but not PTX that it makes as it runs. */
	drawbacks[4] = build->cuda > wish->driver;
	drawbacks[5] = distance(build->cuda, build->release->usual_cuda);
	return fb_driver_for_runtime(build->cuda) <= wish->driver;
}

static bool is_lighter(const uint32_t a[DRAWBACKS], const uint32_t b[DRAWBACKS])
{
	for (size_t i = 0; i < DRAWBACKS; i++)
		if (a[i] != b[i])
			return a[i] < b[i];
	return false;
}

struct fb_torch_build fb_choose_torch(const struct fb_torch_wish *wish)
{
	struct fb_torch_build best = { 0 };
	uint32_t least[DRAWBACKS] = { 0 };

	for (size_t i = 0; i < FB_COUNT(releases); i++) {
		for (size_t k = 0; k < FB_COUNT(rows); k++) {
			struct fb_torch_build build =
				build_of(&releases[i], &rows[k], wish->platform);
			uint32_t drawbacks[DRAWBACKS];

			if (build.release && weigh(wish, &build, drawbacks) &&
			    (!best.release || is_lighter(drawbacks, least))) {
				best = build;
				memcpy(least, drawbacks, sizeof(least));
			}
		}
	}
	return best;
}
