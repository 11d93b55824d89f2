#include "paths.h"

#include <fatbin.h>

#include "common/os.h"

bool classify_input(const char *input, enum input_kind *kind, struct trouble *trouble)
{
	enum os_kind found = os_status(input).kind;
	char start[FATBIN_IDENTIFY_SIZE];
	const char *placeholder;
	int64_t length = -1;
	uint64_t size;
	os_file file;

	*kind = found == OS_DIRECTORY ? INPUT_DIRECTORY : INPUT_FILE;
	if (found == OS_DIRECTORY)
		return true;
	if (found == OS_SPECIAL)
		return give_up(trouble, EXIT_TROUBLE, "%s: it is no ordinary file or directory",
			       input);
	file = os_open(input, &size);
	if (file != OS_NO_FILE) {
		length = os_read(file, start, sizeof(start));
		os_close(file);
	}
	if (length < 0)
		return give_up_on_errno(trouble, input, "read");
	if (length >= 4 && memcmp(start, "PK\3\4", 4) == 0)
		*kind = INPUT_WHEEL;
	if (*kind == INPUT_WHEEL || fatbin_identify(start, (size_t)length))
		return true;
	placeholder = fatbin_placeholder(start, (size_t)length);
	return give_up(trouble, EXIT_TROUBLE,
		       "%s: it is no program, library, fat binary or wheel%s%s", input,
		       placeholder ? ": " : "", placeholder ? placeholder : "");
}

static bool is_same_file(const char *one, const char *other)
{
	return strcmp(os_status(one).identity, os_status(other).identity) == 0;
}

static bool lies_inside(const char *path, const char *directory)
{
	char *parent = directory_of(path);
	char *real = os_real_path(parent);
	bool inside = is_same_file("/", directory);

	for (char *slash; !inside && (slash = strrchr(real, '/')); *slash = '\0')
		inside = is_same_file(real, directory);
	free(real);
	free(parent);
	return inside;
}

static bool is_empty_directory(const char *path)
{
	struct list names = { 0 };
	bool empty = !os_status(path).is_link && os_list_directory(path, &names) && !names.count;

	list_clear(&names, free);
	return empty;
}

static const char *find_objection(const char *input, enum input_kind kind, const char *output,
				  bool overwrite)
{
	struct os_status status = os_status(output);

	if (is_same_file(input, output))
		return "it is the input, which fatedit never changes";
	if (kind == INPUT_DIRECTORY && lies_inside(output, input))
		return "it lies inside the input, which fatedit never changes";
	if (!status.is_link && (status.kind == OS_ABSENT || status.kind == OS_UNREADABLE))
		return NULL;
	if (kind == INPUT_DIRECTORY)
		return is_empty_directory(output) ? NULL
						  : "it exists, and a directory replaces nothing";
	if (status.kind == OS_DIRECTORY || status.kind == OS_SPECIAL)
		return "it exists, and is no ordinary file";
	return overwrite ? NULL : "it exists; --overwrite replaces it";
}

char *choose_output(const char *input, enum input_kind kind, const char *wanted, bool overwrite,
		    struct trouble *trouble)
{
	bool into = kind != INPUT_DIRECTORY &&
		    (ends_with(wanted, "/") || os_status(wanted).kind == OS_DIRECTORY);
	char *output = into ? join_path(wanted, base_name(input)) : copy_of(wanted);
	const char *objection;

	for (size_t end = strlen(output); end > 1 && output[end - 1] == '/'; end--)
		output[end - 1] = '\0';
	objection = find_objection(input, kind, output, overwrite);
	if (!objection)
		return output;
	give_up(trouble, EXIT_TROUBLE, "%s: %s", output, objection);
	free(output);
	return NULL;
}
