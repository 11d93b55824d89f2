/* The report as one page. */
#include "report/document.h"
#include "report/summary.h"

static void markup(const char *text)
{
	say_verbatim(text, strlen(text));
}

static void say_escaped(const char *text)
{
	for (; text && *text; text++) {
		size_t length = strcspn(text, "&<>\"'");

		say("%.*s", (int)length, text);
		text += length;
		if (!*text)
			return;
		say("&#%d;", *text);
	}
}

void render_html(const struct document *document)
{
	struct outline outline = { .is_complete = true };

	outline_answers(&outline, document->root);
	outline_machine(&outline, document->root);
	outline_ranges(&outline, document->root);
	outline_problems(&outline, document->root);
	outline_remarks(&outline, document->root);
	markup("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>fatinspect report</title>\n");
	for (size_t i = 0; i < outline.rows.count; i++) {
		const struct row *row = outline.rows.items[i];

		markup("<p>");
		for (size_t k = 0; k < row->cells.count; k++) {
			say_escaped(((const struct cell *)row->cells.items[k])->text);
			markup(" ");
		}
		say_escaped(row->text);
		markup(" <code>");
		say_escaped(row->command);
		markup("</code></p>\n");
	}
	release_outline(&outline);
}
