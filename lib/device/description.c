#include "device/description.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/caps.h"
#include "base/os.h"

#define MAX_LINE 2048

static struct fb_gpu_facts *open_gpu(const struct fb_description *description)
{
	const fatbin_machine *machine = description->machine;

	return description->last_is_open ? &fb_gpu_at(machine, machine->gpus.count - 1)->facts
					 : NULL;
}

uint32_t fb_described_cc(struct fb_description *description, const char *name)
{
	const char *product;
	uint32_t cc;

	if (!fb_is_letter(*name) || description->lookups++ > FB_MAX_GPUS ||
	    fb_find_gpu(name, &cc, &product, NULL))
		return 0;
	return *product ? cc : 0;
}

static void drop(struct fb_description *description, enum fb_form form,
		 const struct fb_gpu_facts *gpu)
{
	uint32_t cc = gpu->cc ? gpu->cc : fb_described_cc(description, gpu->name);

	/* What only looked like a row may have been a remark. */
	if (form != FB_FORM_BARE_CSV && cc && cc < FB_LARGEST_CC)
		description->dropped[cc] = true;
}

fb_status fb_described_gpu(struct fb_description *description, enum fb_form form,
			   struct fb_gpu_facts *facts)
{
	description->last_is_open = false;
	if (form < description->form) {
		drop(description, form, facts);
		return FATBIN_OK;
	}
	while (form > description->form && description->machine->gpus.count)
		drop(description, description->form,
		     &fb_gpu_at(description->machine, --description->machine->gpus.count)->facts);
	description->form = form;
	if (facts->index < 0)
		facts->index = (int)description->machine->gpus.count;
	if (!facts->driver.cuda)
		facts->driver = description->driver;
	facts->seen = true;
	FB_TRY(fb_machine_add(description->machine, facts, description->error));
	description->last_is_open = true;
	return FATBIN_OK;
}

/* Adds a GPU whose name is the text from name up to end. */
static fb_status add_gpu(struct fb_description *description, enum fb_form form, int index,
			 const char *name, const char *end)
{
	struct fb_gpu_facts facts = { .index = index };
	char copy[sizeof(facts.name)];

	snprintf(copy, sizeof(copy), "%.*s", (int)(end - name), name);
	snprintf(facts.name, sizeof(facts.name), "%s", fb_trim(copy));
	return fb_described_gpu(description, form, &facts);
}

/* The value in "label: value" or "label = value", or NULL. */
static const char *value_of(const char *line, const char *label)
{
	const char *rest = fb_after(line, label);

	return rest ? rest + strspn(rest, " :=") : NULL;
}

static bool read_version(const char *line, const char *label, struct fb_driver *driver)
{
	const char *value = value_of(line, label);
	char number[sizeof(driver->version)];
	size_t length = value ? strspn(value, "0123456789.") : 0;

	snprintf(number, sizeof(number), "%.*s", (int)length, length ? value : "");
	return length && !fb_parse_driver(number, driver, NULL);
}

static void read_driver(struct fb_description *description, const char *line)
{
	struct fb_driver *driver = &description->driver;
	struct fb_gpu_facts *open = open_gpu(description);
	struct fb_driver found;

	/* deviceQuery states the level under each GPU. */
	if (read_version(line, "Driver Version / Runtime Version", &found) ||
	    read_version(line, "CUDA Driver Version", &found)) {
		if (found.cuda != driver->cuda)
			*driver = found;
		if (open && description->form == FB_FORM_DEVICE_QUERY)
			open->driver = *driver;
		return;
	}
	if (read_version(line, "Driver Version", &found) ||
	    read_version(line, "KMD Version", &found))
		*driver = found;
	/* Without the colon it is the banner of a container, which names the toolkit. */
	if (read_version(line, "CUDA Version:", &found) ||
	    read_version(line, "CUDA Version :", &found) ||
	    read_version(line, "CUDA UMD Version", &found))
		driver->cuda = found.cuda;
}

static void read_details(struct fb_description *description, const char *line)
{
	struct fb_gpu_facts *gpu = open_gpu(description);
	const char *value;
	unsigned number;

	if (!gpu)
		return;
	if ((value = value_of(line, "Major/Minor version number")))
		fb_read_cc(value, &gpu->cc);
	else if ((value = value_of(line, "Major revision number")) &&
		 fb_read_number(value, &number))
		gpu->cc = 10 * number;
	else if ((value = value_of(line, "Minor revision number")) &&
		 fb_read_number(value, &number))
		gpu->cc += number;
	else if ((value = value_of(line, "UUID")) && fb_after_prefix(value, "GPU-"))
		snprintf(gpu->uuid, sizeof(gpu->uuid), "%.*s", (int)strcspn(value, " )"), value);
}

/* Reads "<label> 0:" and returns what follows, or NULL. */
static const char *after_numbered(const char *line, const char *label, unsigned *index)
{
	const char *rest = fb_after(line, label);

	rest = rest ? fb_read_number(rest, index) : NULL;
	return rest && *rest == ':' ? rest + 1 + strspn(rest + 1, " ") : NULL;
}

/* In "|   0  Tesla T4    Off | ...", the name lies between the number and the mode. */
static fb_status read_table_row(struct fb_description *description, const char *line)
{
	static const char *const modes[] = { " On",  " Off",  " N/A", " WDDM",
					     " TCC", " MCDM", " ERR!" };
	const char *cell = strchr(line, '|') + 1;
	const char *end = strchr(cell, '|');
	unsigned index;
	const char *name = fb_read_number(cell + strspn(cell, " "), &index);

	if (!end || !name || *name != ' ' || description->past_table_rows)
		return FATBIN_OK;
	end -= end[-1] == ' ';
	for (size_t i = 0; i < FB_COUNT(modes); i++) {
		size_t length = strlen(modes[i]);

		if (end > name + length && fb_after_prefix(end - length, modes[i]))
			return add_gpu(description, FB_FORM_TABLE, (int)index, name, end - length);
	}
	return FATBIN_OK;
}

static fb_status read_gpu(struct fb_description *description, char *line)
{
	const char *end = line + strlen(line);
	bool after_licence = description->at_licence;
	const char *name;
	unsigned index;

	description->at_licence = fb_after(line, "Licensed Product") != NULL;
	if (strstr(line, "NVIDIA-SMI") || fb_after(line, "Processes:") || fb_after(line, "MIG dev"))
		description->past_table_rows = !strstr(line, "NVIDIA-SMI");
	if ((name = after_numbered(line, "Device ", &index)) && *name != '(') {
		name += *name == '"';
		return add_gpu(description, FB_FORM_DEVICE_QUERY, (int)index, name,
			       name + strcspn(name, "\""));
	}
	if ((name = after_numbered(line, "GPU ", &index)))
		return add_gpu(description, FB_FORM_LIST, (int)index, name,
			       strstr(name, "(UUID") ? strstr(name, "(UUID") : end);
	/* A virtual GPU also lists its licence as a product, such as "NVIDIA Virtual PC". */
	if ((name = value_of(line, "Product Name :")))
		return after_licence || strstr(name, "Virtual")
			       ? FATBIN_OK
			       : add_gpu(description, FB_FORM_QUERY, -1, name, end);
	return strchr(line, '|') ? read_table_row(description, line)
				 : fb_read_csv_line(description, line);
}

/* Copies one line, undoing what forums and word processors do to it. Returns the rest. */
static const char *next_line(const char *text, char line[MAX_LINE])
{
	static const char *const substitutes[][2] = {
		{ "\xef\xbb\xbf", "" },	  { "\xc2\xa0", " " },	     { "\xe2\x80\x9c", "\"" },
		{ "\xe2\x80\x9d", "\"" }, { "\xe2\x80\xa6", "..." },
	};
	size_t length = 0;

	while (*text && *text != '\n' && *text != '\r') {
		char same[2] = { *text, '\0' };
		const char *piece = same;
		size_t used = 1;

		for (size_t i = 0; *text & 0x80 && i < FB_COUNT(substitutes); i++) {
			if (fb_after_prefix(text, substitutes[i][0])) {
				piece = substitutes[i][1];
				used = strlen(substitutes[i][0]);
			}
		}
		text += used;
		for (; *piece && length < MAX_LINE - 1; piece++)
			if (*piece != ' ' || (length && line[length - 1] != ' '))
				line[length++] = *piece;
	}
	line[length] = '\0';
	return text + strspn(text, "\r\n");
}

static fb_status complete(const struct fb_description *description, struct fb_gpu_facts *gpu)
{
	struct fatbin_error *error = description->error;
	const char *product;

	if (!gpu->driver.cuda)
		gpu->driver = description->driver;
	if (!gpu->cc)
		return fb_find_gpu(gpu->name, &gpu->cc, &product, error);
	if (!fb_cc_plausible(gpu->cc))
		return fb_fail(error, FATBIN_ERROR_FORMAT,
			       "no GPU has the compute capability %u.%u", FB_DOTTED(gpu->cc));
	return FATBIN_OK;
}

static fb_status read_lines(fatbin_machine *machine, const char *text, struct fatbin_error *error)
{
	struct fb_description description = { .machine = machine, .error = error };
	char line[MAX_LINE];

	while (*text) {
		char copy[MAX_LINE];

		text = next_line(text, line);
		memcpy(copy, line, strlen(line) + 1);
		read_driver(&description, line);
		FB_TRY(read_gpu(&description, copy));
		read_details(&description, line);
	}
	if (!machine->gpus.count)
		return fb_fail(error, FATBIN_ERROR_FORMAT,
			       "it names no GPU; expected the output of nvidia-smi or deviceQuery");
	for (size_t i = 0; i < machine->gpus.count; i++) {
		FB_TRY(complete(&description, &fb_gpu_at(machine, i)->facts));
		description.dropped[fb_gpu_at(machine, i)->facts.cc] = false;
	}
	if (memchr(description.dropped, true, sizeof(description.dropped)))
		return fb_fail(
			error, FATBIN_ERROR_FORMAT,
			"its parts list different GPUs; give each machine a file of its own");
	return FATBIN_OK;
}

fb_status fb_read_description(fatbin_machine *machine, const void *text, size_t size,
			      struct fatbin_error *error)
{
	fb_status status;
	char *string;

	if (size > FB_MAX_DESCRIPTION)
		return fb_too_many(error, FB_MAX_DESCRIPTION, "bytes in a machine description");
	if (size >= 2 && (fb_le16(text) == 0xfeff || fb_le16(text) == 0xfffe)) {
		FB_TRY(fb_os_decode_utf16(text, size, &string, error));
	} else {
		if (size && memchr(text, 0, size))
			return fb_fail(error, FATBIN_ERROR_FORMAT,
				       "not UTF-8 text, nor UTF-16 with a byte order mark");
		string = calloc(1, size + 1);
		if (!string)
			return fb_no_memory(error);
		if (size)
			memcpy(string, text, size);
	}
	status = read_lines(machine, string, error);
	free(string);
	return status;
}
