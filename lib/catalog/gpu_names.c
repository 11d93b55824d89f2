/* From what people type or paste to a compute capability. */
#include "catalog/catalog.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"

#define MAX_SQUEEZED 96
#define MAX_CHOICES 8
#define SUGGESTIONS 3

/* A name as lower-case letters and digits only, so that "RTX-3070" and "rtx3070" are the same. */
struct squeezed {
	char text[MAX_SQUEEZED + 1];
	bool boundary[MAX_SQUEEZED + 1]; /* a word starts or the text ends here */
	size_t length;
};

struct choices {
	size_t score;
	size_t count;
	uint32_t cc[MAX_CHOICES];
	const char *name[MAX_CHOICES];
};

static void squeeze(const char *name, struct squeezed *out)
{
	*out = (struct squeezed){ .boundary[0] = true };
	for (; *name && out->length < MAX_SQUEEZED; name++) {
		if (fb_is_letter(*name) || fb_is_digit(*name))
			out->text[out->length++] = fb_lower(*name);
		else
			out->boundary[out->length] = true;
	}
	out->boundary[out->length] = true;
}

static void squeeze_query(const char *text, struct squeezed *out)
{
	/* Words that people run together with the model. */
	static const char *const glued[] = { "nvidia", "geforce", "laptop", "mobile",	 "maxq",
					     "sxm",    "pcie",	  "nvl",    "generation" };

	squeeze(text, out);
	for (size_t i = 0; i < FB_COUNT(glued); i++) {
		const char *word = strstr(out->text, glued[i]);

		if (word) {
			out->boundary[word - out->text] = true;
			out->boundary[(size_t)(word - out->text) + strlen(glued[i])] = true;
		}
	}
}

/* The next shorter way to say a name: "GeForce GTX 1080", "GTX 1080", "1080". */
static const char *without_brand(const char *name)
{
	static const char *const brands[] = { "GeForce ", "Tesla ", "Quadro ", "GTX ",
					      "GTS ",	  "GT ",    "RTX " };

	for (size_t i = 0; i < FB_COUNT(brands); i++) {
		const char *rest = fb_after_prefix(name, brands[i]);

		if (rest && (i == 0 || strpbrk(rest, "0123456789")))
			return rest;
	}
	return NULL;
}

static const char *skip_maker(const char *squeezed)
{
	return fb_after_prefix(squeezed, "nvidia") ? squeezed + strlen("nvidia") : squeezed;
}

/* Where the query holds these whole words, or NULL. */
static const char *find_words(const struct squeezed *query, const char *words, size_t length)
{
	for (size_t at = 0; at + length <= query->length; at++)
		if (query->boundary[at] && query->boundary[at + length] &&
		    memcmp(query->text + at, words, length) == 0)
			return query->text + at;
	return NULL;
}

/* The length of the longest spelling of a product that the query holds as whole words. */
static size_t score_whole(const struct squeezed *query, const char *product, const char **place)
{
	const char *bare = skip_maker(query->text);
	struct squeezed form;

	if (fb_after_prefix(bare, "geforce"))
		bare += strlen("geforce");
	for (const char *name = product; name; name = without_brand(name)) {
		const char *generation;

		squeeze(name, &form);
		generation = strstr(form.text, "blackwell");
		if (generation)
			form.length = (size_t)(generation - form.text);
		if (!fb_is_digit(form.text[0])) {
			*place = find_words(query, form.text, form.length);
			if (*place)
				return form.length;
		} else if (fb_after_prefix(product, "GeForce") && strcmp(bare, form.text) == 0) {
			/* A bare number counts only alone: "RTX 2000" is no "Quadro 2000". */
			*place = bare;
			return form.length;
		}
	}
	return 0;
}

/* The same for a query that was cut short. Every product that it starts scores alike. */
static size_t score_start(const struct squeezed *query, const char *product)
{
	struct squeezed form;

	squeeze(product, &form);
	return fb_after_prefix(form.text, skip_maker(query->text)) ? MAX_SQUEEZED + 1 : 0;
}

static void add_choice(struct choices *choices, size_t score, uint32_t cc, const char *name)
{
	if (!score || !cc || score < choices->score)
		return;
	if (score > choices->score)
		*choices = (struct choices){ .score = score };
	for (size_t i = 0; i < choices->count; i++)
		if (choices->cc[i] == cc)
			return;
	if (choices->count < MAX_CHOICES) {
		choices->cc[choices->count] = cc;
		choices->name[choices->count++] = name;
	}
}

static bool names_architecture(const struct squeezed *query, const struct fb_architecture *arch)
{
	struct squeezed name;

	squeeze(arch->name, &name);
	return find_words(query, name.text, name.length) != NULL;
}

static void match_products(const struct squeezed *query, bool cut_short, struct choices *choices)
{
	const struct fb_product *product;

	for (size_t i = 0; (product = fb_product_at(i)); i++) {
		size_t score = cut_short ? score_start(query, product->name) : 0;
		const char *place;

		if (!score)
			score = score_whole(query, product->name, &place);
		for (size_t k = 0; score && k < FB_MAX_PRODUCT_CCS && product->cc[k]; k++) {
			/* "TITAN X (Pascal)" says which of the two it is. */
			bool named = product->cc[1] &&
				     names_architecture(query, fb_architecture(product->cc[k]));

			add_choice(choices, 2 * score + named, product->cc[k], product->name);
		}
	}
}

static void match_architectures(const struct squeezed *query, struct choices *choices)
{
	const char *name = skip_maker(query->text);
	const struct fb_architecture *arch;

	if (strcmp(name, "adalovelace") == 0 || strcmp(name, "lovelace") == 0)
		name = "ada";
	for (size_t i = 0; (arch = fb_architecture_at(i)); i++)
		if (arch->board == FB_BOARD_ORDINARY && fb_same(name, arch->name))
			add_choice(choices, 1, arch->cc, "");
}

/* Whether the rest of the query speaks of another GPU, as in "T4 A100" or "RTX A6000 Ada". */
static bool names_another(const struct squeezed *query, const struct choices *found)
{
	const char *own = fb_architecture(found->cc[0])->name;
	const struct fb_architecture *arch;
	struct choices others = { 0 };
	struct squeezed rest = *query;
	const char *place = NULL;
	size_t length = *found->name[0] ? score_whole(query, found->name[0], &place) : 0;

	if (!length)
		return false;
	memset(rest.text + (place - query->text), '#', length);
	match_products(&rest, false, &others);
	for (size_t i = 0; i < others.count; i++)
		if (others.cc[i] != found->cc[0])
			return true;
	/* Tesla is also a brand. */
	for (size_t i = 0; (arch = fb_architecture_at(i)); i++)
		if (arch->cc >= 20 && strcmp(arch->name, own) != 0 &&
		    names_architecture(&rest, arch))
			return true;
	return false;
}

static bool match_number(const char *text, uint32_t *cc)
{
	static const char *const prefixes[] = { "compute capability", "compute", "sm", "cc" };
	bool marked = false;
	const char *rest;

	for (size_t i = 0; !marked && i < FB_COUNT(prefixes); i++) {
		rest = fb_after_prefix(text, prefixes[i]);
		marked = rest != NULL;
		if (marked)
			text = rest + strspn(rest, "_- ");
	}
	rest = fb_read_cc(text, cc);
	if (!rest || (*rest && !fb_same(rest, "a") && !fb_same(rest, "f")))
		return false;
	/* A bare "970" is a GeForce, not 97.0. */
	return marked || strpbrk(text, ".,") || *cc < 200;
}

static size_t edit_distance(const struct squeezed *a, const struct squeezed *b)
{
	size_t row[MAX_SQUEEZED + 1];

	for (size_t j = 0; j <= b->length; j++)
		row[j] = j;
	for (size_t i = 1; i <= a->length; i++) {
		size_t diagonal = row[0];

		row[0] = i;
		for (size_t j = 1; j <= b->length; j++) {
			size_t replaced = diagonal + (a->text[i - 1] != b->text[j - 1]);

			diagonal = row[j];
			row[j] = (size_t)fb_min(replaced, fb_min(row[j], row[j - 1]) + 1);
		}
	}
	return row[b->length];
}

static size_t distance_to(const struct squeezed *query, const char *product)
{
	size_t best = SIZE_MAX;
	struct squeezed form;

	for (const char *name = product; name; name = without_brand(name)) {
		squeeze(name, &form);
		best = (size_t)fb_min(best, edit_distance(query, &form));
	}
	return best;
}

static fb_status refuse_unknown(const char *text, const struct squeezed *whole,
				struct fatbin_error *error)
{
	const char *nearest[SUGGESTIONS] = { "", "", "" };
	size_t distance[SUGGESTIONS] = { SIZE_MAX, SIZE_MAX, SIZE_MAX };
	const struct fb_product *product;
	struct squeezed query;

	if (!error)
		return FATBIN_ERROR_ARGUMENT;
	squeeze(skip_maker(whole->text), &query);
	for (size_t i = 0; (product = fb_product_at(i)); i++) {
		size_t own = distance_to(&query, product->name);

		for (size_t k = SUGGESTIONS; k > 0 && own < distance[k - 1]; k--) {
			if (k < SUGGESTIONS) {
				distance[k] = distance[k - 1];
				nearest[k] = nearest[k - 1];
			}
			distance[k - 1] = own;
			nearest[k - 1] = product->name;
		}
	}
	return fb_fail(error, FATBIN_ERROR_ARGUMENT,
		       "unknown GPU \"%.100s\". The nearest names are %s, %s and %s; a compute "
		       "capability, such as 8.6, works for any GPU",
		       text, nearest[0], nearest[1], nearest[2]);
}

static fb_status refuse_ambiguous(const char *text, const struct choices *choices,
				  struct fatbin_error *error)
{
	char list[MAX_CHOICES * 32] = "";

	for (size_t i = 0; i < choices->count; i++)
		snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%u.%u (%s)",
			 i == 0			  ? ""
			 : i + 1 < choices->count ? ", "
						  : " or ",
			 FB_DOTTED(choices->cc[i]), fb_architecture(choices->cc[i])->name);
	return fb_fail(error, FATBIN_ERROR_AMBIGUOUS,
		       "\"%.100s\" can be compute capability %s; give one of these numbers", text,
		       list);
}

fb_status fb_find_gpu(const char *text, uint32_t *cc, const char **name, struct fatbin_error *error)
{
	struct choices choices = { 0 };
	struct squeezed query;
	char copy[256];
	bool cut_short;

	snprintf(copy, sizeof(copy), "%s", text);
	text = fb_trim(copy);
	*name = "";
	if (match_number(text, cc)) {
		if (*cc >= 10 && *cc < 20 && !strpbrk(text, ".,_"))
			return fb_fail(
				error, FATBIN_ERROR_AMBIGUOUS,
				"\"%s\" can be compute capability %u.0 or %u.%u; write the dot",
				text, (unsigned)*cc, FB_DOTTED(*cc));
		if (fb_cc_plausible(*cc))
			return FATBIN_OK;
		return fb_fail(
			error, FATBIN_ERROR_ARGUMENT,
			"no GPU has the compute capability \"%s\"; they look like 7.5 or 8.6",
			text);
	}
	squeeze_query(text, &query);
	cut_short = strstr(text, "...") != NULL;
	match_products(&query, cut_short, &choices);
	if (!choices.count)
		match_architectures(&query, &choices);
	if (choices.count > 1 && cut_short)
		return fb_fail(
			error, FATBIN_ERROR_AMBIGUOUS,
			"the name \"%.100s\" is cut short; \"nvidia-smi -L\" prints it whole",
			text);
	if (choices.count > 1)
		return refuse_ambiguous(text, &choices, error);
	if (!choices.count)
		return refuse_unknown(text, &query, error);
	if (names_another(&query, &choices))
		return fb_fail(error, FATBIN_ERROR_AMBIGUOUS,
			       "\"%.100s\" names the %s and also another GPU or architecture; give "
			       "one GPU at a time",
			       text, choices.name[0]);
	*cc = choices.cc[0];
	*name = choices.name[0];
	return FATBIN_OK;
}
