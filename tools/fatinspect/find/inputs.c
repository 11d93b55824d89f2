#include "find/find.h"
#include "actions/inspect.h"

void record_failure(const char *shown, const char *cause, struct list *records)
{
	struct record *record = new_record(shown, ORIGIN_FOUND);

	fail_record(record, "%s", cause);
	list_add(records, record);
}

void record_system_failure(const char *shown, const char *action, struct list *records)
{
	char *cause = os_error();
	char *text = text_of("cannot %s: %s", action, cause);

	record_failure(shown, text, records);
	free(text);
	free(cause);
}

void record_found(struct run *run, fatbin_file *file, const struct fatbin_error *error,
		  const char *shown, struct list *records)
{
	struct record *record;

	if (!file && error->code == FATBIN_ERROR_FORMAT)
		return;
	record = make_record(run, file, error, shown, ORIGIN_FOUND);
	fatbin_close(file);
	if (run->options->all || is_notable(record))
		list_add(records, record);
	else
		free_record(record);
}

void inspect_found_file(struct run *run, const char *path, const char *shown, struct list *records)
{
	struct fatbin_open_options options = open_options(run, ORIGIN_FOUND, shown);
	struct fatbin_error error;
	fatbin_file *file;

	if (has_package_ending(path) && inspect_package(run, path, shown, records))
		return;
	if (must_be_package(path)) {
		record_failure(shown, NOT_A_PACKAGE, records);
		return;
	}
	fatbin_open(path, &options, &file, &error);
	record_found(run, file, &error, shown, records);
}

struct process {
	struct run *run;
	json_t *seen;
	struct list *records;
};

static int inspect_module(const struct fatbin_module *module, void *context)
{
	const struct process *process = context;
	struct os_status status = module->open_path ? os_status(module->open_path)
						    : (struct os_status){ OS_ABSENT, false, "" };

	if (is_excluded(process->run->options, module->path, 0) ||
	    !map_add(process->seen, status.kind == OS_FILE ? status.identity : module->path))
		return 0;
	if (module->open_path)
		inspect_found_file(process->run, module->open_path, module->path, process->records);
	else
		record_failure(module->path, "it was deleted or replaced after it was loaded",
			       process->records);
	return 0;
}

static void inspect_process(struct run *run, uint32_t pid, json_t *seen, struct list *records)
{
	struct process process = { run, seen, records };
	struct fatbin_error error;

	run->scanned = true;
	if (fatbin_process_modules(pid, inspect_module, &process, &error)) {
		char *name = text_of("process %u", (unsigned)pid);

		record_failure(name, error.text, records);
		free(name);
	}
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp((*(const struct record *const *)left)->path,
		      (*(const struct record *const *)right)->path);
}

static bool wants_dependencies(const struct run *run)
{
	const struct options *options = run->options;
	bool about_contents = has_gate(options) || options->sizes || options->extract;

	return !options->no_deps && !options->diff && (run->gpus.count || !about_contents);
}

static void inspect_binary(struct run *run, const char *path, json_t *seen, struct list *records)
{
	struct fatbin_open_options options = open_options(run, ORIGIN_NAMED, NULL);
	struct fatbin_error error;
	struct record *record;
	fatbin_file *file;

	fatbin_open(path, &options, &file, &error);
	record = make_record(run, file, &error, path, ORIGIN_NAMED);
	list_add(records, record);
	if (!record->error && wants_dependencies(run) && fatbin_file_import(file, 0))
		inspect_dependencies(run, record, file, seen, records);
	else
		fatbin_close(file);
}

/* Named files are noted first and inspected last: a file is named, else found, else needed. */
enum stage {
	STAGE_SKIPPED,
	STAGE_DIRECTORY,
	STAGE_FILE,
};

static enum stage stage_of(const struct run *run, const char *path, json_t *seen)
{
	struct os_status status = os_status(path);
	/* The user chose each part of a relative path, and not where the checkout lies. */
	bool is_absolute = *path && (strchr("/\\", *path) || path[1] == ':');
	size_t outside =
		status.kind == OS_FILE && !is_absolute ? 0 : (size_t)(base_name(path) - path);

	if (is_excluded(run->options, path, outside) ||
	    (status.kind == OS_FILE && !map_add(seen, status.identity)))
		return STAGE_SKIPPED;
	return status.kind == OS_DIRECTORY ? STAGE_DIRECTORY : STAGE_FILE;
}

static void inspect_named_file(struct run *run, const char *path, json_t *seen,
			       struct list *records)
{
	if (os_status(path).kind == OS_FILE && inspect_package(run, path, path, records)) {
		run->scanned = true;
		list_sort(records, compare_paths);
	} else {
		inspect_binary(run, path, seen, records);
	}
}

void inspect_inputs(struct run *run, const struct list *paths, uint32_t pid, struct list *records)
{
	struct list *found = zeroed(paths->count + 1, sizeof(*found));
	enum stage *stages = zeroed(paths->count, sizeof(*stages));
	json_t *seen = json_object();

	for (size_t i = 0; i < paths->count; i++)
		stages[i] = stage_of(run, paths->items[i], seen);
	for (size_t i = 0; i < paths->count; i++)
		if (stages[i] == STAGE_DIRECTORY)
			inspect_tree(run, paths->items[i], seen, &found[i]);
	if (pid)
		inspect_process(run, pid, seen, &found[paths->count]);
	for (size_t i = 0; i <= paths->count; i++) {
		list_sort(&found[i], compare_paths);
		if (i < paths->count && stages[i] == STAGE_FILE)
			inspect_named_file(run, paths->items[i], seen, &found[i]);
		list_move(records, &found[i]);
	}
	json_decref(seen);
	free(stages);
	free(found);
}
