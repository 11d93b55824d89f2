#include "format/ptx_stubs.h"

/* Whether the word is this instruction, with any further qualifiers. */
static bool starts_with(const struct fb_lexer *lexer, const char *start)
{
	size_t length = strlen(start);

	return lexer->length >= length && memcmp(lexer->word, start, length) == 0 &&
	       (lexer->length == length || lexer->word[length] == '.');
}

static bool is_inert(const struct fb_lexer *lexer)
{
	static const char *const inert[] = {
		"ld.param", "mov",  "cvta", "cvt", "st.param", "st.local", "ld.local", "add",
		"sub",	    "mul",  "mad",  "div", "rem",      "neg",	   "min",      "max",
		"and",	    "or",   "xor",  "not", "shl",      "shr",	   "bfe",      "prmt",
		"setp",	    "selp", "shfl", "bra", "ret",      "exit",
	};

	for (size_t i = 0; i < FB_COUNT(inert); i++)
		if (starts_with(lexer, inert[i]))
			return true;
	return false;
}

static bool is_clock(const struct fb_lexer *lexer)
{
	return (lexer->length >= 6 && memcmp(lexer->word, "%clock", 6) == 0) ||
	       (lexer->length >= 12 && memcmp(lexer->word, "%globaltimer", 12) == 0);
}

static enum fb_stub judge_call(struct fb_lexer *lexer, const struct fb_stub_functions *functions)
{
	/* The place of the result comes before the name. */
	if (fb_next_word(lexer) && fb_word_is(lexer, "(") && fb_skip_nested(lexer, '(', ')') &&
	    fb_next_word(lexer))
		fb_next_word(lexer);
	if (fb_is_message_function((const char *)lexer->word, lexer->length))
		return FB_STUB_LOUD;
	for (size_t i = 0; i < functions->count; i++)
		if (functions->names[i].length == lexer->length &&
		    memcmp(functions->names[i].word, lexer->word, lexer->length) == 0)
			return functions->stubs[i];
	return FB_STUB_NOT;
}

/* Without optimisation, the stack is written through a generic address. */
static bool stores_to_stack(struct fb_lexer lexer)
{
	return starts_with(&lexer, "st") && fb_next_word(&lexer) && fb_word_is(&lexer, "[") &&
	       fb_next_word(&lexer) && fb_word_is(&lexer, "%SP");
}

static bool is_label(struct fb_lexer lexer)
{
	return fb_next_word(&lexer) && fb_word_is(&lexer, ":");
}

/* Judges the statement that starts with the lexer's word, and moves to its end. */
static enum fb_stub judge_statement(struct fb_lexer *lexer,
				    const struct fb_stub_functions *functions)
{
	enum fb_stub stub = FB_STUB_NOT;

	/* Only a line's end closes this directive. */
	if (fb_word_is(lexer, ".loc")) {
		lexer->at += strcspn((const char *)lexer->at, "\n");
		return FB_STUB_SILENT;
	}
	if (is_label(*lexer)) {
		fb_next_word(lexer);
		return FB_STUB_SILENT;
	}
	if (fb_word_is(lexer, "@") && fb_next_word(lexer) &&
	    (!fb_word_is(lexer, "!") || fb_next_word(lexer)))
		fb_next_word(lexer);
	if (starts_with(lexer, "call"))
		stub = judge_call(lexer, functions);
	else if (fb_word_is(lexer, "trap") || fb_word_is(lexer, "brkpt"))
		stub = FB_STUB_LOUD;
	else if (lexer->word[0] == '.' || is_inert(lexer) || stores_to_stack(*lexer))
		stub = FB_STUB_SILENT;
	while (stub && !fb_word_is(lexer, ";"))
		if (!fb_next_word(lexer) || is_clock(lexer) || fb_word_is(lexer, ".entry") ||
		    fb_word_is(lexer, ".func"))
			return FB_STUB_NOT;
	return stub;
}

static enum fb_stub judge_body(struct fb_lexer *lexer, const struct fb_stub_functions *functions)
{
	enum fb_stub stub = FB_STUB_SILENT;

	for (size_t depth = 1; stub && fb_next_word(lexer);) {
		enum fb_stub statement = FB_STUB_SILENT;

		if (fb_word_is(lexer, "{"))
			depth++;
		else if (!fb_word_is(lexer, "}"))
			statement = judge_statement(lexer, functions);
		else if (--depth == 0)
			return stub;
		if (statement != FB_STUB_SILENT)
			stub = statement;
	}
	return FB_STUB_NOT;
}

enum fb_stub fb_ptx_stub(struct fb_lexer lexer, enum fb_symbol_kind kind,
			 struct fb_stub_functions *functions)
{
	struct fb_lexer name = lexer;
	enum fb_stub stub;

	do {
		if (!fb_next_word(&lexer) || fb_word_is(&lexer, ";") ||
		    fb_word_is(&lexer, ".entry") || fb_word_is(&lexer, ".func"))
			return FB_STUB_NOT;
	} while (!fb_word_is(&lexer, "{"));
	stub = judge_body(&lexer, functions);
	if (stub && kind == FB_SYMBOL_FUNCTION && functions->count < FB_MAX_STUB_FUNCTIONS) {
		functions->names[functions->count] = name;
		functions->stubs[functions->count++] = stub;
	}
	return stub;
}
