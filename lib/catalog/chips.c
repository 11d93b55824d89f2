/* The chips behind the products, as lspci shows them. */
#include "base/bytes.h"
#include "catalog/gpus.h"
#include "catalog/words.h"

uint32_t fb_cc_of_chip(const char *text)
{
	/* The first row that fits counts. */
	static const struct {
		const char *start;
		uint32_t cc;
	} chips[] = {
		{ "GF100", 20 },  { "GF110", 20 },  { "GF1", 21 },    { "GK10", 30 },
		{ "GK110", 35 },  { "GK208", 35 },  { "GK210", 37 },  { "GM10", 50 },
		{ "GM20", 52 },	  { "GP100", 60 },  { "GP10", 61 },   { "GV100", 70 },
		{ "TU1", 75 },	  { "GA100", 80 },  { "GA10", 86 },   { "AD10", 89 },
		{ "GH100", 90 },  { "GB100", 100 }, { "GB102", 100 }, { "GB110", 103 },
		{ "GB200", 100 }, { "GB20", 120 },
	};

	/* With a letter for its last digit, as GA10B, it is the GPU of a Tegra. */
	if (!fb_is_upper(text[0]) || !fb_is_upper(text[1]) || strspn(text + 2, "0123456789") != 3)
		return 0;
	for (size_t i = 0; i < FB_COUNT(chips); i++)
		if (fb_after_prefix(text, chips[i].start))
			return chips[i].cc;
	return 0;
}

uint32_t fb_cc_of_pci_device(unsigned id)
{
	/* Each chip has a block of numbers. These cover Maxwell and all that came later. */
	static const struct {
		unsigned first;
		unsigned last;
		uint32_t cc;
	} blocks[] = {
		{ 0x1340, 0x13bf, 50 },	 { 0x13c0, 0x143f, 52 },  { 0x15f0, 0x15ff, 60 },
		{ 0x1740, 0x177f, 50 },	 { 0x17c0, 0x17ff, 52 },  { 0x1b00, 0x1d7f, 61 },
		{ 0x1d80, 0x1dff, 70 },	 { 0x1e00, 0x1fff, 75 },  { 0x2080, 0x20ff, 80 },
		{ 0x2180, 0x21ff, 75 },	 { 0x2200, 0x227f, 86 },  { 0x2300, 0x237f, 90 },
		{ 0x2400, 0x25ff, 86 },	 { 0x2680, 0x28ff, 89 },  { 0x2900, 0x29ff, 100 },
		{ 0x2b80, 0x2dff, 120 }, { 0x2e00, 0x2e7f, 121 }, { 0x2f00, 0x2f7f, 120 },
		{ 0x3180, 0x31ff, 103 },
	};

	for (size_t i = 0; i < FB_COUNT(blocks); i++)
		if (id >= blocks[i].first && id <= blocks[i].last)
			return blocks[i].cc;
	return 0;
}
