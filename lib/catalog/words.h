/* Finding words in text, whatever their letter case and whatever separates them. */
#ifndef FB_WORDS_H
#define FB_WORDS_H

#include <string.h>

#include "base/text.h"

static inline bool fb_is_alphanumeric(int c)
{
	return fb_is_letter(c) || fb_is_digit(c);
}

static inline bool fb_is_upper(int c)
{
	return c >= 'A' && c <= 'Z';
}

/* Whether it may stand between the words of a name. */
static inline bool fb_is_joiner(int c)
{
	return c == ' ' || c == '-' || c == '_';
}

/* Skips what joins two words: at most three characters, as in "RTX - 3070". */
const char *fb_skip_joiners(const char *text);

/*
 * The end of the first of some lower-case phrases, "max q|laptop", that text starts with, or NULL.
 * A space stands for any joiners or none. No letter may follow.
 */
const char *fb_after_phrase(const char *text, const char *phrases);

/* The start of one of these words, "gtx|rtx", if it ends at `end` but for joiners; else NULL. */
const char *fb_word_before(const char *text, const char *end, const char *words);

#endif
