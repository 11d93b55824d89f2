#include "catalog/words.h"

#define MAX_JOINERS 3

const char *fb_skip_joiners(const char *text)
{
	for (int i = 0; i < MAX_JOINERS && fb_is_joiner(*text); i++)
		text++;
	return text;
}

static const char *after_first_phrase(const char *text, const char *phrases)
{
	for (; *phrases && *phrases != '|'; phrases++) {
		if (*phrases == ' ')
			text = fb_skip_joiners(text);
		else if (fb_lower(*text++) != *phrases)
			return NULL;
	}
	return text;
}

const char *fb_after_phrase(const char *text, const char *phrases)
{
	char first = fb_lower(*text);

	for (const char *phrase = phrases; first && (phrase = strchr(phrase, first)); phrase++) {
		const char *end;

		if (phrase > phrases && phrase[-1] != '|')
			continue;
		end = after_first_phrase(text, phrase);
		if (end && !fb_is_letter(*end))
			return end;
	}
	return NULL;
}

const char *fb_word_before(const char *text, const char *end, const char *words)
{
	for (int i = 0; i < MAX_JOINERS && end > text && fb_is_joiner(end[-1]); i++)
		end--;
	if (end == text || !fb_is_letter(end[-1]))
		return NULL;
	while (*words) {
		size_t length = strcspn(words, "|");

		if (length <= (size_t)(end - text) && after_first_phrase(end - length, words))
			return end - length;
		words += length + (words[length] == '|');
	}
	return NULL;
}
