/* The JSON report: one line of ASCII, so that reports can be joined and no code page spoils one. */
#include "common/output.h"
#include "report/document.h"

static int write_piece(const char *piece, size_t size, void *context)
{
	(void)context;
	say_verbatim(piece, size);
	return 0;
}

static void write_text(const char *text)
{
	say_verbatim(text, strlen(text));
}

static void write_value(const json_t *value)
{
	json_dump_callback(value, write_piece, NULL, JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
}

static void write_key(const char *key, bool is_first)
{
	write_text(is_first ? "{\"" : ", \"");
	write_text(key);
	write_text("\": ");
}

static void write_long_list(const struct document *document, enum long_list list, size_t file)
{
	json_t *item;

	write_text("[");
	for (size_t i = 0; (item = document->item(document, list, file, i)); i++) {
		write_text(i ? ", " : "");
		write_value(item);
		json_decref(item);
	}
	write_text("]");
}

static void write_files(const struct document *document, const json_t *files)
{
	const json_t *value;
	const char *key;
	json_t *file;
	size_t i;

	write_text("[");
	json_array_foreach (files, i, file) {
		size_t written = 0;

		write_text(i ? ", " : "");
		json_object_foreach (file, key, value) {
			write_key(key, !written++);
			if (strcmp(key, "containers") == 0 || strcmp(key, "kernels") == 0)
				write_long_list(document,
						*key == 'c' ? LIST_CONTAINERS : LIST_KERNELS, i);
			else
				write_value(value);
		}
		write_text("}");
	}
	write_text("]");
}

void render_json(const struct document *document)
{
	size_t written = 0;
	const json_t *value;
	const char *key;

	json_object_foreach (document->root, key, value) {
		write_key(key, !written++);
		if (strcmp(key, "files") == 0)
			write_files(document, value);
		else
			write_value(value);
	}
	write_text("}");
	end_line();
}
