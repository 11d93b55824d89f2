/* The words of PTX text, without its comments and strings. */
#ifndef FB_PTX_LEXER_H
#define FB_PTX_LEXER_H

#include "base/bytes.h"

struct fb_lexer {
	const uint8_t *at;
	const uint8_t *end;
	const uint8_t *word; /* the current word, or one punctuation mark */
	size_t length;
};

struct fb_lexer fb_start_lexer(const uint8_t *data, size_t size);
bool fb_in_word(uint8_t c);

/* False at the end of the text. */
bool fb_next_word(struct fb_lexer *lexer);

/*
 * Skips to the mark that closes the one just read. Nearly all of the text passes through here, so
 * it is left to strcspn(), and the text must end with a NUL.
 */
bool fb_skip_nested(struct fb_lexer *lexer, uint8_t opening, uint8_t closing);

static inline bool fb_word_is(const struct fb_lexer *lexer, const char *word)
{
	return lexer->length == strlen(word) && memcmp(lexer->word, word, lexer->length) == 0;
}

#endif
