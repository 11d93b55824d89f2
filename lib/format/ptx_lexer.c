#include "format/ptx_lexer.h"

#include "base/text.h"

struct fb_lexer fb_start_lexer(const uint8_t *data, size_t size)
{
	/* The driver takes PTX as a C string. */
	const uint8_t *end = memchr(data, 0, size);
	/* An editor may have added a byte order mark. */
	size_t mark = size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	return (struct fb_lexer){ .at = data + mark, .end = end ? end : data + size };
}

static void skip_past(struct fb_lexer *lexer, size_t opening, const char *closing)
{
	const uint8_t *from = lexer->at + opening;
	const uint8_t *hit =
		fb_find(from, (size_t)(lexer->end - from), closing, strlen(closing), 0);

	lexer->at = hit ? hit + strlen(closing) : lexer->end;
}

/* Skips a comment or a string, if one starts here. */
static bool skip_quoted(struct fb_lexer *lexer)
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

bool fb_in_word(uint8_t c)
{
	return fb_is_letter(c) || fb_is_digit(c) || c == '_' || c == '$' || c == '.' || c == '%';
}

bool fb_next_word(struct fb_lexer *lexer)
{
	while (lexer->at < lexer->end) {
		if (fb_is_space(*lexer->at))
			lexer->at++;
		else if (!skip_quoted(lexer))
			break;
	}
	lexer->word = lexer->at;
	if (lexer->at < lexer->end && fb_in_word(*lexer->at++))
		while (lexer->at < lexer->end && fb_in_word(*lexer->at))
			lexer->at++;
	lexer->length = (size_t)(lexer->at - lexer->word);
	return lexer->length > 0;
}

bool fb_skip_nested(struct fb_lexer *lexer, uint8_t opening, uint8_t closing)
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
