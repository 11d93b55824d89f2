#include "catalog/gpus.h"

#include "base/bytes.h"
#include "catalog/words.h"

/* No source gives the first toolkit for 2.1, so its row names the one that is sure to do. */
static const struct fb_architecture architectures[] = {
	{ "Tesla", 10, 8, FB_BOARD_ORDINARY, 10, FB_CUDA(1, 0), FB_CUDA(6, 0), FB_CUDA(6, 5) },
	{ "Tesla", 11, 8, FB_BOARD_ORDINARY, 10, FB_CUDA(1, 0), FB_CUDA(6, 5), FB_CUDA(6, 5) },
	{ "Tesla", 12, 8, FB_BOARD_ORDINARY, 12, FB_CUDA(2, 0), FB_CUDA(6, 5), FB_CUDA(6, 5) },
	{ "Tesla", 13, 8, FB_BOARD_ORDINARY, 12, FB_CUDA(2, 0), FB_CUDA(6, 5), FB_CUDA(6, 5) },
	{ "Fermi", 20, 32, FB_BOARD_ORDINARY, 20, FB_CUDA(3, 0), FB_CUDA(8, 0), FB_CUDA(9, 1) },
	{ "Fermi", 21, 48, FB_BOARD_ORDINARY, 20, FB_CUDA(8, 0), FB_CUDA(8, 0), FB_CUDA(9, 1) },
	{ "Kepler", 30, 192, FB_BOARD_ORDINARY, 30, FB_CUDA(6, 0), FB_CUDA(10, 2), FB_CUDA(11, 4) },
	{ "Kepler", 32, 192, FB_BOARD_TEGRA, 40, FB_CUDA(6, 0), FB_CUDA(10, 2), FB_CUDA(6, 5) },
	{ "Kepler", 35, 192, FB_BOARD_ORDINARY, 31, FB_CUDA(6, 0), FB_CUDA(11, 8), FB_CUDA(11, 4) },
	{ "Kepler", 37, 192, FB_BOARD_ORDINARY, 41, FB_CUDA(6, 5), FB_CUDA(11, 8), FB_CUDA(11, 4) },
	{ "Maxwell", 50, 128, FB_BOARD_ORDINARY, 40, FB_CUDA(6, 5), FB_CUDA(12, 9),
	  FB_CUDA(13, 0) },
	{ "Maxwell", 52, 128, FB_BOARD_ORDINARY, 41, FB_CUDA(7, 0), FB_CUDA(12, 9),
	  FB_CUDA(13, 0) },
	{ "Maxwell", 53, 128, FB_BOARD_TEGRA, 42, FB_CUDA(7, 5), FB_CUDA(12, 9), FB_CUDA(10, 2) },
	{ "Pascal", 60, 64, FB_BOARD_ORDINARY, 50, FB_CUDA(8, 0), FB_CUDA(12, 9), FB_CUDA(13, 0) },
	{ "Pascal", 61, 128, FB_BOARD_ORDINARY, 50, FB_CUDA(8, 0), FB_CUDA(12, 9), FB_CUDA(13, 0) },
	{ "Pascal", 62, 128, FB_BOARD_TEGRA, 50, FB_CUDA(8, 0), FB_CUDA(12, 9), FB_CUDA(10, 2) },
	{ "Volta", 70, 64, FB_BOARD_ORDINARY, 60, FB_CUDA(9, 0), FB_CUDA(12, 9), FB_CUDA(13, 0) },
	{ "Volta", 72, 64, FB_BOARD_TEGRA, 61, FB_CUDA(9, 2), FB_CUDA(12, 9), FB_CUDA(11, 4) },
	{ "Turing", 75, 64, FB_BOARD_ORDINARY, 63, FB_CUDA(10, 0), 0, 0 },
	{ "Ampere", 80, 64, FB_BOARD_ORDINARY, 70, FB_CUDA(11, 0), 0, 0 },
	{ "Ampere", 86, 128, FB_BOARD_ORDINARY, 71, FB_CUDA(11, 1), 0, 0 },
	{ "Ampere", 87, 128, FB_BOARD_TEGRA, 74, FB_CUDA(11, 4), 0, 0 },
	{ "Ampere", 88, 0, FB_BOARD_NONE, 90, FB_CUDA(13, 0), 0, 0 },
	{ "Ada", 89, 128, FB_BOARD_ORDINARY, 78, FB_CUDA(11, 8), 0, 0 },
	{ "Hopper", 90, 128, FB_BOARD_ORDINARY, 78, FB_CUDA(11, 8), 0, 0 },
	{ "Blackwell", 100, 128, FB_BOARD_ORDINARY, 86, FB_CUDA(12, 8), 0, 0 },
	{ "Blackwell", 101, 128, FB_BOARD_TEGRA, 86, FB_CUDA(12, 8), FB_CUDA(12, 9), 0 },
	{ "Blackwell", 103, 128, FB_BOARD_ORDINARY, 88, FB_CUDA(12, 9), 0, 0 },
	{ "Rubin", 107, 128, FB_BOARD_ORDINARY, 94, FB_CUDA(13, 4), 0, 0 },
	{ "Blackwell", 110, 128, FB_BOARD_TEGRA, 90, FB_CUDA(13, 0), 0, 0 },
	{ "Blackwell", 120, 128, FB_BOARD_ORDINARY, 87, FB_CUDA(12, 8), 0, 0 },
	{ "Blackwell", 121, 128, FB_BOARD_ORDINARY, 88, FB_CUDA(12, 9), 0, 0 },
};

const struct fb_architecture *fb_architecture_at(size_t index)
{
	return index < FB_COUNT(architectures) ? &architectures[index] : NULL;
}

const struct fb_architecture *fb_architecture(uint32_t cc)
{
	for (size_t i = 0; i < FB_COUNT(architectures); i++)
		if (architectures[i].cc == cc)
			return &architectures[i];
	return NULL;
}

bool fb_is_jetson(uint32_t cc)
{
	const struct fb_architecture *architecture = fb_architecture(cc);

	return architecture && architecture->board == FB_BOARD_TEGRA;
}

_Static_assert(FB_COUNT(architectures) <= 8 * sizeof(fb_cc_set), "a set has a bit for each");

fb_cc_set fb_cc_set_of(uint32_t cc)
{
	const struct fb_architecture *architecture = cc ? fb_architecture(cc) : NULL;

	return architecture ? (fb_cc_set)1 << (architecture - architectures) : 0;
}

uint32_t fb_only_cc(fb_cc_set set)
{
	for (size_t i = 0; i < FB_COUNT(architectures); i++)
		if (set == (fb_cc_set)1 << i)
			return architectures[i].cc;
	return 0;
}

const char *fb_read_architecture(const char *text, fb_cc_set *set)
{
	const char *end = fb_after_phrase(text, "ada lovelace|lovelace");

	*set = end ? fb_cc_set_of(89) : 0;
	for (size_t i = 0; i < FB_COUNT(architectures); i++) {
		const char *rest = fb_after_prefix(text, architectures[i].name);

		/* Tesla is left out, since it is also a brand. */
		if (!rest || fb_is_letter(*rest) || architectures[i].cc < 20)
			continue;
		*set |= (fb_cc_set)1 << i;
		end = end ? end : rest;
	}
	return end;
}

bool fb_cc_plausible(uint32_t cc)
{
	/* The generations from 10.0 on still gain members. */
	return fb_architecture(cc) || (cc >= 100 && cc < FB_LARGEST_CC);
}

const char *fb_read_cc(const char *text, uint32_t *cc)
{
	unsigned number;

	text = fb_read_number(text, &number);
	if (!text)
		return NULL;
	*cc = number;
	if ((*text != '.' && *text != ',') || !fb_is_digit(text[1]))
		return text;
	*cc = 10 * number + (uint32_t)(text[1] - '0');
	return text + 2;
}
