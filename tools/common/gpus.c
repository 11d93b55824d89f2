#include "common/gpus.h"

#include "common/os.h"
#include "common/output.h"

/* One more byte than the library takes, so that it is the one to refuse. */
#define LONGEST_DESCRIPTION (4 * MIB + 1)

static void add_source(struct list *sources, bool is_file, const char *text)
{
	struct gpu_source *source = zeroed(1, sizeof(*source) + strlen(text) + 1);

	source->is_file = is_file;
	memcpy(source->text, text, strlen(text) + 1);
	list_add(sources, source);
}

void add_gpu_names(const char *text, struct list *sources)
{
	const char *comma = strchr(text, ',');
	bool numbers_only = !text[strspn(text, "0123456789.,; ")] && strchr(text, '.');
	/* In "8,6" the comma is a decimal mark. */
	bool decimal = comma && strlen(comma) == 2 && comma[1] >= '0' && comma[1] <= '9';
	size_t before = sources->count;
	struct list names = { 0 };

	split(text, decimal ? ";" : numbers_only ? ",; " : ",;", &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];

		if (name[strspn(name, " \t\r\n")])
			add_source(sources, false, name);
	}
	list_clear(&names, free);
	if (sources->count == before)
		die("--gpu needs a compute capability or the name of a GPU");
}

void add_machine_file(const char *path, struct list *sources)
{
	add_source(sources, true, path);
}

static fatbin_machine *read_machine(const char *path, const struct fatbin_machine_options *options)
{
	bool piped = strcmp(path, "-") == 0;
	uint64_t ignored;
	os_file file = piped ? os_standard_input() : os_open(path, &ignored);
	char *text = must(malloc(LONGEST_DESCRIPTION));
	int64_t got = file == OS_NO_FILE ? -1 : 1;
	struct fatbin_error error;
	fatbin_machine *machine;
	size_t size = 0;

	for (; got > 0 && size < LONGEST_DESCRIPTION; size += (size_t)got)
		got = os_read(file, text + size, LONGEST_DESCRIPTION - size);
	if (got < 0)
		die("%s: cannot read: %s", path, os_error());
	if (!piped)
		os_close(file);
	if (fatbin_machine_parse(text, size, options, &machine, &error))
		die("%s: %s", path, error.text);
	free(text);
	return machine;
}

fatbin_machine *open_gpu_source(const struct gpu_source *source,
				const struct fatbin_machine_options *options)
{
	struct fatbin_error error;
	fatbin_machine *machine;

	if (source->is_file)
		return read_machine(source->text, options);
	if (fatbin_machine_named(source->text, options, &machine, &error))
		die("%s", error.text);
	return machine;
}

unsigned read_count(const char *option, const char *text, unsigned most)
{
	char *end;
	long long number = strtoll(text, &end, 10);

	if (end == text || end[strspn(end, " \r\n")] || number < 1 || number > most)
		die("%s takes a number from 1 to %u, not \"%s\"", option, most, text);
	return (unsigned)number;
}
