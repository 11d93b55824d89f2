/* Where a module of PTX begins and ends among other data. */
#include "base/text.h"
#include "format/code.h"
#include "format/ptx_lexer.h"

/* More than the longest directive, so that one cut short is not taken for other data. */
#define DIRECTIVE_ROOM 32

static bool is_one_of(const struct fb_lexer *lexer, const char *const *words)
{
	for (; *words; words++)
		if (fb_word_is(lexer, *words))
			return true;
	return false;
}

/* Moves past the semicolon or the body that ends a declaration. */
static bool skip_declaration(struct fb_lexer *lexer)
{
	bool initialised = false;

	while (fb_next_word(lexer) && !fb_word_is(lexer, ".version")) {
		if (fb_word_is(lexer, ";"))
			return true;
		initialised |= fb_word_is(lexer, "=");
		if (!fb_word_is(lexer, "{"))
			continue;
		if (!fb_skip_nested(lexer, '{', '}'))
			return false;
		if (!initialised)
			return true;
	}
	return false;
}

/* Moves past a directive and its values, between which stand commas. */
static void skip_values(struct fb_lexer *lexer)
{
	struct fb_lexer ahead;

	do {
		fb_next_word(lexer);
		ahead = *lexer;
		if (fb_next_word(&ahead) && fb_word_is(&ahead, ","))
			*lexer = ahead;
	} while (fb_word_is(lexer, ","));
}

/* A module's last line usually ends too. */
static const uint8_t *after_blank_lines(const uint8_t *at)
{
	return at + strspn((const char *)at, "\r\n");
}

size_t fb_ptx_length(const uint8_t *text, size_t size, bool *open_ended)
{
	static const char *const settings[] = { ".target", ".address_size", NULL };
	static const char *const declarations[] = { ".visible", ".extern", ".weak",   ".common",
						    ".entry",	".func",   ".global", ".const",
						    ".shared",	".local",  ".tex",    ".section",
						    ".pragma",	".alias",  NULL };
	struct fb_lexer lexer = fb_start_lexer(text, size);
	const uint8_t *end = text;
	bool broken = false;

	fb_next_word(&lexer);
	skip_values(&lexer);
	while (!broken && fb_next_word(&lexer)) {
		if (is_one_of(&lexer, settings))
			skip_values(&lexer);
		else if (fb_word_is(&lexer, ".file"))
			lexer.at += strcspn((const char *)lexer.at, "\n");
		else if (is_one_of(&lexer, declarations))
			broken = !skip_declaration(&lexer);
		else
			break;
		end = lexer.at;
	}
	*open_ended = lexer.end == text + size && lexer.end - lexer.at < DIRECTIVE_ROOM;
	if (broken)
		return 0;
	/* A C string is a module up to its NUL, if only comments are left. */
	if (!lexer.length && lexer.end < text + size && lexer.end - end < 4 * DIRECTIVE_ROOM)
		return (size_t)(lexer.end - text);
	return (size_t)(after_blank_lines(end) - text);
}

size_t fb_ptx_leading_comments(const uint8_t *before, size_t size)
{
	size_t start = size;

	while (start && (before[start - 1] == ' ' || before[start - 1] == '\t'))
		start--;
	while (start && before[start - 1] == '\n') {
		size_t line = start - 1;

		while (line && before[line - 1] != '\n' && before[line - 1] < 0x7f &&
		       (before[line - 1] >= ' ' || fb_is_space(before[line - 1])))
			line--;
		if (before[line] != '\n' && (before[line] != '\r' || before[line + 1] != '\n') &&
		    (before[line] != '/' || before[line + 1] != '/'))
			break;
		start = line;
	}
	return size - start;
}
