/* nvidia-smi --query-gpu --format=csv, with or without its header, also as spreadsheets save it. */
#include <stdio.h>

#include "base/bytes.h"
#include "device/description.h"

#define MAX_FIELDS 64
#define LONGEST_BARE_NAME 24

struct row {
	const char *fields[MAX_FIELDS];
	size_t count;
};

/* False if a quotation is left open. */
static bool split(char *line, struct row *row)
{
	/* Where one of these separates, a comma is a decimal mark. */
	const char *separators = strpbrk(line, ";\t") ? ";\t" : ",";
	bool quoted = false;
	bool more = true;

	for (row->count = 0; more && row->count < MAX_FIELDS;) {
		char *field = line;
		char *out = line;

		for (; *line && (quoted || !strchr(separators, *line)); line++) {
			if (*line == '"')
				quoted = !quoted;
			else
				*out++ = *line;
		}
		more = *line++ != '\0';
		*out = '\0';
		field = fb_trim(field);
		/* "[N/A]" and "[Not Supported]" stand for no value. */
		row->fields[row->count++] = *field == '[' || fb_same(field, "N/A") ? "" : field;
	}
	return !quoted;
}

static bool is_title(const char *field, const char *title)
{
	for (; *title; field++, title++)
		if (fb_lower(*field) != *title &&
		    !(*title == '_' && strchr(" -", *field) && *field))
			return false;
	return !*field;
}

static bool read_header(struct fb_description *description, const struct row *row)
{
	static const char *const titles[FB_COLUMN_COUNT][2] = {
		{ "name", "gpu_name" },
		{ "compute_cap", "compute_capability" },
		{ "driver_version", "kmd_version" },
		{ "uuid", "gpu_uuid" },
		{ "index", "index" },
	};
	size_t columns[FB_COLUMN_COUNT] = { 0 };

	for (size_t i = 0; i < row->count; i++)
		for (size_t k = 0; k < FB_COLUMN_COUNT; k++)
			if (is_title(row->fields[i], titles[k][0]) ||
			    is_title(row->fields[i], titles[k][1]))
				columns[k] = i + 1;
	if (!columns[FB_COLUMN_NAME] && !columns[FB_COLUMN_CC])
		return false;
	memcpy(description->columns, columns, sizeof(columns));
	description->column_count = row->count;
	description->has_header = true;
	return true;
}

static bool is_cc(const char *field)
{
	uint32_t cc;
	const char *rest = fb_read_cc(field, &cc);

	return rest && !*rest && strpbrk(field, ".,") && fb_cc_plausible(cc);
}

static bool is_product(const char *field)
{
	static const char *const starts[] = { "NVIDIA ", "GeForce ", "Tesla ", "Quadro ", "TITAN ",
					      "GRID ",	 "NVS ",     "RTX ",   "GTX ",	  "A100" };

	for (size_t i = 0; i < FB_COUNT(starts); i++)
		if (fb_after_prefix(field, starts[i]))
			return true;
	return false;
}

/* Linux drivers mostly have three numbers. With two, a power figure looks the same. */
static size_t driver_likeness(const char *field)
{
	const char *dot = strchr(field, '.');
	struct fb_driver driver;

	if (!dot || strcmp(dot, ".00") == 0 || fb_parse_driver(field, &driver, NULL) ||
	    !driver.version[0])
		return 0;
	return strchr(dot + 1, '.') ? 2 : 1;
}

static fb_status refuse_guess(const struct fb_description *description)
{
	return fb_fail(description->error, FATBIN_ERROR_FORMAT,
		       "its columns cannot be told apart; save it with the header (--format=csv)");
}

/* Names need no brand: "T4", "P106-100". In a row with a driver, even an unknown one is a name. */
static void guess_name(struct fb_description *description, const struct row *row,
		       size_t columns[FB_COLUMN_COUNT])
{
	bool is_row = columns[FB_COLUMN_DRIVER] && !columns[FB_COLUMN_CC];

	for (size_t i = 0; !columns[FB_COLUMN_NAME] && i < row->count; i++) {
		const char *field = row->fields[i];

		if (i + 1 != columns[FB_COLUMN_UUID] && fb_is_letter(*field) &&
		    (is_row ||
		     (strlen(field) <= LONGEST_BARE_NAME && fb_described_cc(description, field))))
			columns[FB_COLUMN_NAME] = i + 1;
	}
}

/* Without a header, each field is known by its looks. */
static fb_status guess_columns(struct fb_description *description, const struct row *row,
			       size_t columns[FB_COLUMN_COUNT])
{
	size_t best = 0;
	bool tied = false;
	uint32_t stated;
	uint32_t named;

	for (size_t i = row->count; i-- > 0;) {
		const char *field = row->fields[i];
		size_t likeness = driver_likeness(field);

		if (likeness && likeness >= best) {
			tied = likeness == best;
			best = likeness;
			columns[FB_COLUMN_DRIVER] = i + 1;
		} else if (is_cc(field)) {
			columns[FB_COLUMN_CC] = i + 1;
		} else if (fb_after_prefix(field, "GPU-")) {
			columns[FB_COLUMN_UUID] = i + 1;
		} else if (is_product(field)) {
			columns[FB_COLUMN_NAME] = i + 1;
		}
	}
	guess_name(description, row, columns);
	if (tied)
		return refuse_guess(description);
	if (!columns[FB_COLUMN_NAME] || !columns[FB_COLUMN_CC])
		return FATBIN_OK;
	fb_read_cc(row->fields[columns[FB_COLUMN_CC] - 1], &stated);
	named = fb_described_cc(description, row->fields[columns[FB_COLUMN_NAME] - 1]);
	return named && named != stated ? refuse_guess(description) : FATBIN_OK;
}

static const char *field_of(const struct row *row, const size_t *columns, enum fb_column column)
{
	return columns[column] && columns[column] <= row->count ? row->fields[columns[column] - 1]
								: "";
}

static fb_status add_row(struct fb_description *description, enum fb_form form,
			 const struct row *row, const size_t *columns)
{
	const char *cc = field_of(row, columns, FB_COLUMN_CC);
	const char *driver = field_of(row, columns, FB_COLUMN_DRIVER);
	struct fb_gpu_facts facts = { .index = -1 };
	unsigned number;

	snprintf(facts.name, sizeof(facts.name), "%s", field_of(row, columns, FB_COLUMN_NAME));
	snprintf(facts.uuid, sizeof(facts.uuid), "%s", field_of(row, columns, FB_COLUMN_UUID));
	if (!facts.name[0] && !*cc)
		return FATBIN_OK;
	if (*cc && !fb_read_cc(cc, &facts.cc))
		return fb_fail(description->error, FATBIN_ERROR_FORMAT,
			       "\"%.40s\" is not a compute capability", cc);
	/* A spreadsheet saves 9.0 as 9. */
	if (*cc && !strpbrk(cc, ".,") && facts.cc < 20)
		facts.cc *= 10;
	if (*driver)
		FB_TRY(fb_parse_driver(driver, &facts.driver, description->error));
	if (fb_read_number(field_of(row, columns, FB_COLUMN_INDEX), &number))
		facts.index = (int)number;
	return fb_described_gpu(description, form, &facts);
}

/* A quotation's "> ", or the "0: " and "node1: " that srun and pdsh put before each line. */
static char *skip_prefix(char *line)
{
	size_t label;

	line += strspn(line, "> ");
	label = strcspn(line, " ,;\t\":");
	return line[label] == ':' && line[label + 1] == ' ' ? line + label + 2 : line;
}

fb_status fb_read_csv_line(struct fb_description *description, char *line)
{
	size_t columns[FB_COLUMN_COUNT] = { 0 };
	struct row row;

	if (!split(skip_prefix(line), &row) && description->has_header)
		return fb_fail(description->error, FATBIN_ERROR_FORMAT,
			       "a quoted field does not end on its line");
	if (read_header(description, &row))
		return FATBIN_OK;
	/* A lone field under a wider header is a prompt or a remark. */
	if (description->has_header && (row.count > 1 || description->column_count == 1))
		return add_row(description, FB_FORM_CSV, &row, description->columns);
	if (description->form > FB_FORM_BARE_CSV)
		return FATBIN_OK;
	FB_TRY(guess_columns(description, &row, columns));
	return add_row(description, FB_FORM_BARE_CSV, &row, columns);
}
