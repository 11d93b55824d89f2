/* The header and top-level declarations of PTX text. */
#include <stdio.h>

#include "base/caps.h"
#include "catalog/catalog.h"
#include "format/code.h"

struct lexer {
	const uint8_t *at;
	const uint8_t *end;
	const uint8_t *word; /* the current word, or one punctuation mark */
	size_t length;
};

static struct lexer start_lexer(const uint8_t *data, size_t size)
{
	/* The driver takes PTX as a C string. */
	const uint8_t *end = memchr(data, 0, size);

	return (struct lexer){ .at = data, .end = end ? end : data + size };
}

static void skip_past(struct lexer *lexer, size_t opening, const char *closing)
{
	const uint8_t *from = lexer->at + opening;
	const uint8_t *hit =
		fb_find(from, (size_t)(lexer->end - from), closing, strlen(closing), 0);

	lexer->at = hit ? hit + strlen(closing) : lexer->end;
}

/* Skips a comment or a string, if one starts here. */
static bool skip_quoted(struct lexer *lexer)
{
	int next = lexer->end - lexer->at > 1 ? lexer->at[1] : 0;

	if (*lexer->at == '"')
		skip_past(lexer, 1, "\"");
	else if (*lexer->at == '/' && (next == '/' || next == '*'))
		skip_past(lexer, 2, next == '/' ? "\n" : "*/");
	else
		return false;
	return true;
}

static bool in_word(uint8_t c)
{
	return fb_is_letter(c) || fb_is_digit(c) || c == '_' || c == '$' || c == '.' || c == '%';
}

static bool next_word(struct lexer *lexer)
{
	while (lexer->at < lexer->end) {
		if (fb_is_space(*lexer->at))
			lexer->at++;
		else if (!skip_quoted(lexer))
			break;
	}
	lexer->word = lexer->at;
	if (lexer->at < lexer->end && in_word(*lexer->at++))
		while (lexer->at < lexer->end && in_word(*lexer->at))
			lexer->at++;
	lexer->length = (size_t)(lexer->at - lexer->word);
	return lexer->length > 0;
}

static bool is(const struct lexer *lexer, const char *word)
{
	return lexer->length == strlen(word) && memcmp(lexer->word, word, lexer->length) == 0;
}

/*
 * Skips to the mark that closes the one just read. Nearly all of the text passes through here, so
 * it is left to strcspn(), and the text must end with a NUL.
 */
static bool skip_nested(struct lexer *lexer, uint8_t opening, uint8_t closing)
{
	const char stops[] = { (char)opening, (char)closing, '"', '/', '\0' };

	for (size_t depth = 1; depth;) {
		const uint8_t *at = lexer->at + strcspn((const char *)lexer->at, stops);

		lexer->at = at;
		if (at == lexer->end)
			return false;
		if (skip_quoted(lexer))
			continue;
		depth += (size_t)(*at == opening) - (size_t)(*at == closing);
		lexer->at++;
	}
	return true;
}

bool fb_is_ptx(const uint8_t *start, size_t size)
{
	struct fb_identity identity = { 0 };

	fb_ptx_identity(start, size, &identity);
	return identity.ptx_isa != 0;
}

/* Copies the next word, if more text follows it and so shows that it is whole. */
static bool copy_word(struct lexer *lexer, char *buffer, size_t size)
{
	if (!next_word(lexer) || lexer->length >= size || lexer->at == lexer->end)
		return false;
	snprintf(buffer, size, "%.*s", (int)lexer->length, (const char *)lexer->word);
	return true;
}

bool fb_ptx_identity(const uint8_t *data, size_t size, struct fb_identity *identity)
{
	struct lexer lexer = start_lexer(data, size);
	const char *rest;
	char word[32];

	/* An editor may have added a byte order mark. */
	if (lexer.end - lexer.at >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0)
		lexer.at += 3;
	if (!next_word(&lexer) || !is(&lexer, ".version") ||
	    !copy_word(&lexer, word, sizeof(word)) || !strchr(word, '.') ||
	    !fb_read_cc(word, &identity->ptx_isa) || !next_word(&lexer) || !is(&lexer, ".target"))
		return false;
	do {
		if (!copy_word(&lexer, word, sizeof(word)))
			return false;
		rest = fb_after_prefix(word, word[0] == 's' ? "sm_" : "compute_");
	} while (!rest && next_word(&lexer) && is(&lexer, ","));
	rest = rest ? fb_read_cc(rest, &identity->cc) : NULL;
	if (!rest)
		return false;
	if (*rest == 'a' || *rest == 'f')
		identity->suffix = *rest;
	while (next_word(&lexer) && is(&lexer, ","))
		next_word(&lexer);
	identity->narrow = is(&lexer, ".address_size") && next_word(&lexer) && is(&lexer, "32");
	return true;
}

bool fb_ptx_is_whole(const uint8_t *data, size_t size)
{
	struct lexer lexer = start_lexer(data, size);
	bool in_function = false;

	while (next_word(&lexer)) {
		if (is(&lexer, "{") && !skip_nested(&lexer, '{', '}'))
			return false;
		if (is(&lexer, ".entry") || is(&lexer, ".func"))
			in_function = true;
		else if (is(&lexer, "{") || is(&lexer, ";"))
			in_function = false;
	}
	return !in_function;
}

/* Moves to the name of a declaration, past its type, alignment, attributes or return values. */
static bool find_name(struct lexer *lexer)
{
	while (next_word(lexer) && !is(lexer, ";")) {
		uint8_t first = lexer->word[0];

		if (first == '(')
			skip_nested(lexer, '(', ')');
		else if (in_word(first) && first != '.' && !fb_is_digit(first))
			return true;
	}
	return false;
}

static bool starts_definition(const struct lexer *lexer, enum fb_symbol_kind *kind)
{
	*kind = is(lexer, ".entry")  ? FB_SYMBOL_KERNEL
		: is(lexer, ".func") ? FB_SYMBOL_FUNCTION
				     : FB_SYMBOL_VARIABLE;
	return *kind != FB_SYMBOL_VARIABLE || is(lexer, ".global") || is(lexer, ".const");
}

fb_status fb_ptx_symbols(uint8_t *data, size_t size, fb_symbol_visitor *visit, void *context,
			 struct fatbin_error *error)
{
	struct lexer lexer = start_lexer(data, size);
	bool external = false;
	int stop = 0;

	if (!fb_is_ptx(data, size))
		return fb_damaged(error, 0, "corrupt: it is not PTX");
	while (!stop && next_word(&lexer)) {
		enum fb_symbol_kind kind;

		if (is(&lexer, "{")) {
			skip_nested(&lexer, '{', '}');
		} else if (is(&lexer, "(")) {
			skip_nested(&lexer, '(', ')');
		} else if (starts_definition(&lexer, &kind) && !external && find_name(&lexer)) {
			struct fatbin_kernel symbol = { (const char *)lexer.word, -1, -1, -1, 0 };
			uint8_t *after = data + (lexer.at - data);
			uint8_t saved = *after;

			if (lexer.length > FB_MAX_KERNEL_NAME)
				return fb_too_many(error, FB_MAX_KERNEL_NAME,
						   "bytes in a kernel's name");
			*after = 0;
			stop = visit(kind, &symbol, context);
			*after = saved;
		}
		external = is(&lexer, ".extern");
	}
	return FATBIN_OK;
}
