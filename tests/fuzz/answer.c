#include "answer.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

_Noreturn void broken_promise(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
	abort();
}

static bool steers(wchar_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* The C library decodes here, so that the check shares no code with what it checks. */
bool is_printable(const char *text)
{
	static bool ready;
	mbstate_t state = { 0 };

	if (!ready)
		REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
	ready = true;
	for (size_t rest = strlen(text), length; rest; text += length, rest -= length) {
		wchar_t c = (unsigned char)*text;

		length = c < 0x80 ? 1 : mbrtowc(&c, text, rest, &state);
		if (length > rest || c > 0x10ffff || steers(c))
			return false;
	}
	return true;
}

void add_number(struct answer *answer, uint64_t number)
{
	answer->digest = (answer->digest ^ answer->digest >> 29 ^ number) * 0x9e3779b97f4a7c15U + 1;
}

void add_bytes(struct answer *answer, const void *data, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)data + at,
		       size - at < sizeof(word) ? size - at : sizeof(word));
		add_number(answer, word);
	}
}

void add_name(struct answer *answer, const char *name)
{
	add_bytes(answer, name, name ? strlen(name) + 1 : 0);
}

void add_text(struct answer *answer, const char *text)
{
	REQUIRE(!text || is_printable(text));
	add_name(answer, text);
}

bool succeeded(struct answer *answer, enum fatbin_status status, const struct fatbin_error *error)
{
	add_number(answer, status);
	if (status == FATBIN_OK)
		return true;
	REQUIRE(status <= FATBIN_ERROR_AMBIGUOUS && error->code == status);
	REQUIRE(error->text[0] && is_printable(error->text));
	answer->failures |= FAILURE(status);
	return false;
}
