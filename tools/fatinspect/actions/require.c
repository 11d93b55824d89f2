/* --require and --exact, on one file. */
#include "actions/inspect.h"

/* The units that break one rule. */
struct offenders {
	size_t count;
	size_t first;
};

void add_gate_failure(json_t *failures, const char *path, const char *kind, const char *arch,
		      const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = text_of_list(format, arguments);
	va_end(arguments);
	json_array_append_new(failures, json_pack("{so ss ss? so}", "path", json_text(path), "kind",
						  kind, "arch", arch, "text", json_text(text)));
	free(text);
}

static bool holds(const fatbin_file *file, size_t container, const char *name)
{
	const struct fatbin_image *image;

	for (size_t i = 0; (image = fatbin_file_image(file, container, i)); i++)
		if (strcmp(image->target->name, name) == 0)
			return true;
	return false;
}

/* The file's targets leave out those of NVIDIA's device runtime, which is a link input too. */
static bool is_own_input(const fatbin_file *file, size_t container)
{
	const struct fatbin_image *image;

	for (size_t i = 0; (image = fatbin_file_image(file, container, i)); i++)
		if (!has_target(fatbin_file_info(file)->targets, image->target->name))
			return false;
	return fatbin_file_container(file, container)->role == FATBIN_ROLE_INPUT;
}

/* The device link of an -rdc program keeps only SASS. Its PTX stays with the link's inputs. */
static bool inputs_hold(const fatbin_file *file, const char *name)
{
	bool any = false;

	for (size_t i = 0; i < fatbin_file_info(file)->container_count; i++) {
		if (!is_own_input(file, i))
			continue;
		if (!holds(file, i, name))
			return false;
		any = true;
	}
	return any;
}

static struct offenders find_offenders(const fatbin_file *file, const int *counts,
				       const struct fatbin_target *target, bool wanted)
{
	bool relinkable = target->code == FATBIN_CODE_PTX && inputs_hold(file, target->name);
	const struct fatbin_container *container;
	struct offenders offenders = { 0 };

	for (size_t i = 0; (container = fatbin_file_container(file, i)); i++) {
		bool held = holds(file, i, target->name);
		bool offends;

		/* Among containers in data the program chooses, so one is enough. */
		if (wanted && counts[i] && held && container->role == FATBIN_ROLE_DATA)
			return (struct offenders){ 0 };
		if (wanted)
			offends = counts[i] && !held &&
				  !(relinkable && container->role == FATBIN_ROLE_LINKED);
		else
			offends = held && (counts[i] || (target->code != FATBIN_CODE_LTO &&
							 is_own_input(file, i)));
		if (offends && !offenders.count++)
			offenders.first = i;
	}
	return offenders;
}

static int take_name(const struct fatbin_kernel *kernel, void *context)
{
	append(context, ", with the kernel %.200s", kernel->name);
	return 1;
}

static void report(const fatbin_file *file, struct record *record, const char *arch, bool wanted,
		   struct offenders offenders, size_t units)
{
	const struct fatbin_container *first = fatbin_file_container(file, offenders.first);
	char *where;

	if (!offenders.count)
		return;
	where = first->member ? text_of("in %s", first->member)
			      : text_of("at offset %llu", (unsigned long long)first->offset);
	/* The name only helps to find the unit; a payload that does not unpack leaves it out. */
	fatbin_image_kernels(file, offenders.first, 0, take_name, &where, NULL);
	if (wanted)
		add_gate_failure(record->gate_failures, record->path, "missing", arch,
				 "%s is missing from %llu of %llu units; the first is %s", arch,
				 (unsigned long long)offenders.count, (unsigned long long)units,
				 where);
	else
		add_gate_failure(record->gate_failures, record->path, "extra", arch,
				 "%s is extra in %llu unit%s; the first is %s", arch,
				 (unsigned long long)offenders.count,
				 offenders.count == 1 ? "" : "s", where);
	free(where);
}

static void check_targets(const struct options *options, const fatbin_file *file, const int *counts,
			  size_t units, struct record *record)
{
	const fatbin_targets *present = fatbin_file_info(file)->targets;
	const struct fatbin_target *target;

	for (size_t i = 0; (target = fatbin_targets_get(options->required, i)); i++)
		report(file, record, target->name, true, find_offenders(file, counts, target, true),
		       units);
	for (size_t i = 0; options->exact && (target = fatbin_targets_get(present, i)); i++)
		if (!has_target(options->required, target->name))
			report(file, record, target->name, false,
			       find_offenders(file, counts, target, false), units);
}

bool check_required(const struct run *run, const fatbin_file *file, struct record *record,
		    struct fatbin_error *error)
{
	size_t count = fatbin_file_info(file)->container_count;
	int *counts = zeroed(count, sizeof(*counts));
	bool read = true;
	size_t units = 0;

	record->gate_failures = json_array();
	for (size_t i = 0; read && i < count; i++) {
		read = !fatbin_container_counts(file, i, &counts[i], error);
		units += counts[i] != 0;
	}
	if (read)
		check_targets(run->options, file, counts, units, record);
	free(counts);
	return read;
}
