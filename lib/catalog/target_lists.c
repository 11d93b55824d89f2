/* Architecture lists as nvcc, CMake, PyTorch and Visual Studio spell them. */
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "catalog/catalog.h"
#include "catalog/targets.h"

#define SEPARATORS " \t\r\n,;[]\"'\\"

enum wanted {
	WANT_SASS = 1,
	WANT_PTX = 2,
	WANT_LTO = 4,
};

/* PyTorch's names. The last member of each also gets PTX, unless it is a Tegra or Tesla part. */
static const struct {
	const char *name;
	uint8_t cc[4];
	bool ptx;
} generations[] = {
	{ "Kepler", { 35 }, true },
	{ "Maxwell", { 50, 52 }, true },
	{ "Pascal", { 60, 61 }, true },
	{ "Volta", { 70 }, true },
	{ "Turing", { 75 }, true },
	{ "Ampere", { 80, 86 }, true },
	{ "Ada", { 89 }, true },
	{ "Hopper", { 90 }, true },
	{ "Blackwell", { 100, 103, 120, 121 }, true },
	{ "Rubin", { 107 }, true },
	{ "Kepler+Tesla", { 37 }, false },
	{ "Maxwell+Tegra", { 53 }, false },
	{ "Volta+Tegra", { 72 }, false },
	{ "Ampere+Tegra", { 87 }, false },
	{ "Blackwell+Tegra", { 110 }, false },
};

static fb_status add(fatbin_targets *set, unsigned wanted, uint32_t cc, char suffix,
		     struct fatbin_error *error)
{
	if (wanted & WANT_SASS)
		FB_TRY(fb_targets_add(set, FB_KIND_SASS, cc, suffix, NULL, error));
	if (wanted & WANT_LTO)
		FB_TRY(fb_targets_add(set, FB_KIND_LTO, cc, suffix, NULL, error));
	/* There is no compute_21. */
	if (wanted & WANT_PTX)
		FB_TRY(fb_targets_add(set, FB_KIND_PTX, cc == 21 ? 20 : cc, suffix, NULL, error));
	return FATBIN_OK;
}

static fb_status add_generation(fatbin_targets *set, size_t index, struct fatbin_error *error)
{
	const uint8_t *cc = generations[index].cc;
	size_t count = 0;

	for (; count < FB_COUNT(generations[index].cc) && cc[count]; count++)
		FB_TRY(add(set, WANT_SASS, cc[count], 0, error));
	return generations[index].ptx ? add(set, WANT_PTX, cc[count - 1], 0, error) : FATBIN_OK;
}

/* Reads nvcc's "sm_", "compute_" or "lto_". Returns 0 for any other start. */
static unsigned read_prefix(const char **word)
{
	static const char *const prefixes[] = { "sm", "compute", "lto" };

	for (unsigned i = 0; i < FB_COUNT(prefixes); i++) {
		const char *rest = fb_after_prefix(*word, prefixes[i]);

		if (rest) {
			*word = rest + (*rest == '_' || *rest == '-');
			return 1U << i;
		}
	}
	return 0;
}

/* What an item asks for, by its start and its ending. Returns 0 for an unknown ending. */
static unsigned read_ending(unsigned prefix, bool dotted, const char *ending)
{
	if (fb_same(ending, "+PTX"))
		return WANT_SASS | WANT_PTX;
	if (fb_same(ending, "-real"))
		return WANT_SASS;
	if (fb_same(ending, "-virtual"))
		return WANT_PTX;
	if (*ending)
		return 0;
	/* PyTorch's "8.6" is SASS alone, while CMake's "86" is both. */
	return prefix ? prefix : dotted ? WANT_SASS : WANT_SASS | WANT_PTX;
}

static fb_status add_number(fatbin_targets *set, const char *item, bool arch_flag,
			    struct fatbin_error *error)
{
	const char *rest = item;
	unsigned wanted = read_prefix(&rest);
	uint32_t cc = 0;
	char suffix = 0;

	rest = fb_read_cc(rest, &cc);
	if (rest && (fb_lower(*rest) == 'a' || fb_lower(*rest) == 'f'))
		suffix = fb_lower(*rest++);
	wanted = rest ? read_ending(wanted, strchr(item, '.'), rest) : 0;
	if (!wanted || !fb_cc_plausible(cc))
		return fb_fail(error, FATBIN_ERROR_ARGUMENT,
			       "\"%.60s\" is not an architecture; they look like sm_86, "
			       "compute_86, 86-real or 8.6+PTX",
			       item);
	if (arch_flag && wanted == WANT_SASS) {
		/* -arch=sm_90a embeds compute_90a and plain compute_90 as well. */
		wanted |= WANT_PTX;
		FB_TRY(add(set, WANT_PTX, cc, 0, error));
	}
	return add(set, wanted, cc, suffix, error);
}

static bool is_arch_flag(const char *word)
{
	return fb_after_prefix(word, "-arch") || fb_after_prefix(word, "--gpu-architecture");
}

static bool is_code_flag(const char *word)
{
	return fb_after_prefix(word, "-code") || fb_after_prefix(word, "--gpu-code");
}

static fb_status add_word(fatbin_targets *set, const char *word, bool after_arch_flag,
			  struct fatbin_error *error)
{
	const char *equals = strrchr(word, '=');
	const char *item = equals ? equals + 1 : word;

	/* Of "-gencode arch=compute_80,code=sm_80", only the code is embedded. */
	if (!*item || (!equals && is_code_flag(word)) || fb_same(word, "-gencode") ||
	    fb_same(word, "--generate-code") ||
	    (is_arch_flag(word) ? !equals : fb_after(word, "arch=compute") != NULL))
		return FATBIN_OK;
	if (fb_same(item, "all") || fb_same(item, "all-major") || fb_same(item, "native"))
		return fb_fail(error, FATBIN_ERROR_ARGUMENT,
			       "\"%s\" depends on the toolkit or machine of the build; list the "
			       "architectures",
			       item);
	for (size_t i = 0; i < FB_COUNT(generations); i++)
		if (fb_same(item, generations[i].name))
			return add_generation(set, i, error);
	return add_number(set, item, after_arch_flag || is_arch_flag(word), error);
}

static fb_status add_words(fatbin_targets *set, const char *text, struct fatbin_error *error)
{
	/* Beside -code, -arch only says what to compile from. */
	bool has_code_flag =
		is_code_flag(text) || fb_after(text, " -code") || fb_after(text, "--gpu-code");
	bool after_arch_flag = false;

	if (fb_after_prefix(text, "\xef\xbb\xbf"))
		text += 3;
	for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
		size_t length = strcspn(text, SEPARATORS);
		char word[128];

		snprintf(word, sizeof(word), "%.*s", (int)fb_min(length, sizeof(word) - 1), text);
		if (!has_code_flag || !(after_arch_flag || is_arch_flag(word)))
			FB_TRY(add_word(set, word, after_arch_flag, error));
		after_arch_flag = is_arch_flag(word) && !strchr(word, '=');
		text += length;
	}
	if (!set->members.count)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT, "the list of architectures is empty");
	return FATBIN_OK;
}

enum fatbin_status fatbin_targets_parse(const char *text, fatbin_targets **targets,
					struct fatbin_error *error)
{
	fb_status status;

	*targets = calloc(1, sizeof(**targets));
	if (!*targets)
		return fb_no_memory(error);
	status = add_words(*targets, text, error);
	if (status) {
		fatbin_targets_free(*targets);
		*targets = NULL;
	}
	return status;
}
