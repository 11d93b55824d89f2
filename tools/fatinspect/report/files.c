#include "report/report.h"

#define WIDEST_LABEL 60
#define MOST_UNFOUND 8

/* A library is known by its name. Its path is given where it is to blame. */
const char *label_of(const struct record *record)
{
	return record->needed_by ? base_name(record->path) : record->path;
}

static size_t indent_of(const struct record *record, bool as_tree)
{
	size_t depth = 0;

	for (record = record->needed_by; record; record = record->needed_by)
		depth++;
	return 2 * (as_tree ? depth : 1);
}

size_t label_width(const struct run *run, bool as_tree)
{
	size_t widest = 0;

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];
		size_t width = indent_of(record, as_tree) + width_of(label_of(record));

		/* Tables of verdicts leave out a program that only leads to device code. */
		if (!as_tree && !is_notable(record) && !run->options->all)
			continue;
		if (width > widest && width <= WIDEST_LABEL)
			widest = width;
	}
	return widest;
}

void print_label(const struct record *record, size_t width, bool as_tree)
{
	size_t indent = indent_of(record, as_tree);

	say("%*s", (int)indent, "");
	say_in(PLAIN, width > indent ? width - indent : 0, label_of(record));
	say("  ");
}

static char *contents_of(const struct record *record)
{
	static const struct {
		enum fatbin_code code;
		const char *title;
	} parts[] = { { FATBIN_CODE_SASS, "" },
		      { FATBIN_CODE_PTX, "PTX " },
		      { FATBIN_CODE_LTO, "LTO IR " },
		      { FATBIN_CODE_OTHER, "unknown " } };
	char *text = NULL;

	if (record->error || record->missing)
		return copy_of(record->missing ? "not found" : "cannot be read");
	if (record->runtime)
		append(&text, "CUDA runtime %s", record->runtime);
	for (size_t i = 0; i < COUNT(parts); i++) {
		const struct list *names = &record->targets[parts[i].code];

		for (size_t k = 0; k < names->count; k++)
			append(&text, "%s%s%s",
			       k      ? " "
			       : text ? ", "
				      : "",
			       k ? "" : parts[i].title, (const char *)names->items[k]);
	}
	if (!has_code(record))
		append(&text, "%sno device code", text ? ", " : "");
	return text;
}

void print_inventory(const struct run *run)
{
	size_t width = label_width(run, true);

	if (run->records.count)
		start_paragraph();
	for (size_t i = 0; i < run->records.count; i++) {
		char *contents = contents_of(run->records.items[i]);

		print_label(run->records.items[i], width, true);
		say_wrapped(width + 2, contents);
		free(contents);
	}
}

void print_unfound(const struct run *run)
{
	char *text = NULL;
	size_t count = 0;

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		for (size_t k = 0; k < record->not_found.count; k++)
			if (count++ < MOST_UNFOUND)
				append(&text, "%s%s",
				       text ? ", " : "Not found, and so not checked: ",
				       (const char *)record->not_found.items[k]);
	}
	if (count > MOST_UNFOUND)
		append(&text, " and %llu more", (unsigned long long)(count - MOST_UNFOUND));
	if (text)
		say_wrapped(0, text);
	free(text);
}
