/* Each problem once, with the packages or files that have it, and then what helps. */
#include "report/summary.h"

#define WIDEST_NAME 60
#define WIDEST_PATH 80
#define MOST_NAMED 3
#define REMEDIES_FIRST 2

/* The culprits that have one cause and one error on a GPU. */
struct problem {
	const json_t *first; /* the problem as the file that speaks for them has it */
	const json_t *file;
	const json_t *result;
	struct list files;
};

bool is_prebuilt(const json_t *root, const json_t *file)
{
	const json_t *package = referent(root, "packages", field(file, "package"));

	return field_is(package, "kind", "pip") || field_is(package, "kind", "conda");
}

static bool is_said(const struct outline *outline, const char *text, const char *command)
{
	for (size_t i = outline->rows.count; i-- > 0;) {
		const struct row *row = outline->rows.items[i];

		if (row->text && strcmp(row->text, text) == 0 &&
		    (!command || (row->command && strcmp(row->command, command) == 0)))
			return true;
		if (row->starts_paragraph)
			break;
	}
	return false;
}

void outline_remedies(struct outline *outline, const json_t *remedies, enum rank rank,
		      bool for_builders)
{
	const json_t *remedy;
	size_t shown = 0;

	FOR_EACH (remedy, remedies) {
		bool is_rebuild = field_is(remedy, "kind", "rebuild");
		const char *command = text_field(remedy, "command");
		const char *text = text_field(remedy, "text");
		struct row *row;

		if ((is_rebuild && !for_builders && !outline->is_complete) ||
		    is_said(outline, text, command))
			continue;
		row = add_labelled_row(
			outline, shown++ < REMEDIES_FIRST || rank == RANK_DETAIL ? rank : rank + 1,
			is_rebuild ? "Rebuild" : "Fix", copy_of(text));
		row->command = command ? copy_of(command) : NULL;
		row->noun = "suggestion";
		row->is_attached = rank != RANK_ANSWER;
	}
}

static bool has_same_field(const json_t *a, const json_t *b, const char *key)
{
	return field(a, key) == field(b, key) || json_equal(field(a, key), field(b, key));
}

/* The part that a user chose says more than the libraries that came with it. */
static bool speaks_better(const json_t *root, const json_t *file, const json_t *other)
{
	const json_t *files[] = { file, other };
	bool is_nvidias[2];

	if (field_is(other, "origin", "named") || field_is(file, "origin", "named"))
		return !field_is(other, "origin", "named");
	for (size_t i = 0; i < COUNT(files); i++) {
		const json_t *package = referent(root, "packages", field(files[i], "package"));

		is_nvidias[i] = package && starts_with(text_field(package, "name"), "nvidia");
	}
	if (is_nvidias[0] != is_nvidias[1])
		return is_nvidias[1];
	return number_field(file, "device_code_bytes") > number_field(other, "device_code_bytes");
}

static void add_to_problems(struct list *problems, const json_t *root, const json_t *file,
			    const json_t *result, const json_t *own)
{
	struct problem *problem = NULL;

	for (size_t i = 0; i < problems->count && !problem; i++) {
		struct problem *known = problems->items[i];

		if (has_same_field(known->first, own, "cause") &&
		    has_same_field(known->first, own, "cuda_error") &&
		    has_same_field(known->result, result, "verdict"))
			problem = known;
	}
	if (!problem) {
		problem = zeroed(1, sizeof(*problem));
		list_add(problems, problem);
	}
	if (!problem->file || speaks_better(root, file, problem->file)) {
		problem->first = own;
		problem->file = file;
		problem->result = result;
	}
	list_add(&problem->files, (void *)file);
}

static void find_problems(const json_t *root, size_t gpu, struct list *problems)
{
	const json_t *culprit;
	const json_t *own;

	FOR_EACH (culprit, field(item_of(root, "devices", gpu), "culprits")) {
		const json_t *file = referent(root, "files", culprit);
		const json_t *result = item_of(file, "results", gpu);

		/* Those are told under what was not checked. */
		if (!file || field(file, "error"))
			continue;
		FOR_EACH (own, field(result, "problems"))
			add_to_problems(problems, root, file, result, own);
		if (!count_of(result, "problems"))
			add_to_problems(problems, root, file, result, result);
	}
}

static void free_problem(void *problem)
{
	list_clear(&((struct problem *)problem)->files, NULL);
	free(problem);
}

static char *owner_of(const json_t *root, const json_t *file)
{
	const json_t *package = referent(root, "packages", field(file, "package"));
	char *title =
		package ? package_title(package) : copy_of(base_name(text_field(file, "path")));
	char *shown = end_of_text(title, WIDEST_NAME);

	free(title);
	return shown;
}

static void outline_headline(struct outline *outline, const json_t *root, size_t gpu,
			     const struct problem *problem, enum rank rank)
{
	struct row *row = add_row(outline, rank, NULL);
	char *title = owner_of(root, problem->file);

	append(&title, ": ");
	add_cell(row, BOLD, 0, title);
	add_verdict_cell(row, 0, look_of(problem->result));
	row->noun = "problem";
	free(title);
	if (count_of(root, "devices") == 1)
		return;
	title = gpu_short_title(item_of(root, "devices", gpu));
	add_cell(row, PLAIN, 0, " on ");
	row->text = title;
}

static void add_detail(struct outline *outline, enum rank rank, const char *label, char *text)
{
	add_labelled_row(outline, rank, label, text)->is_attached = true;
}

/* The file that speaks, then the other packages, or files outside of packages. */
static void outline_places(struct outline *outline, const json_t *root,
			   const struct problem *problem)
{
	char *where = short_path(problem->file, outline->is_complete ? SIZE_MAX : WIDEST_PATH);
	char *own = owner_of(root, problem->file);
	json_t *seen = json_object();
	struct list others = { 0 };
	unsigned long long more = 0;

	map_add(seen, own);
	for (size_t i = 0; i < problem->files.count; i++) {
		char *owner = owner_of(root, problem->files.items[i]);

		more += problem->files.items[i] != problem->file && strcmp(owner, own) == 0;
		if (map_add(seen, owner))
			list_add(&others, copy_of(owner));
		free(owner);
	}
	if (more)
		append(&where, " and %llu more file%s", more, plural_s(more));
	if (strcmp(where, own) != 0)
		add_detail(outline, RANK_ANSWER, "File", copy_of(where));
	if (others.count)
		add_detail(outline, RANK_ANSWER, "Likewise",
			   some_names(&others, outline->is_complete ? others.count : MOST_NAMED));
	list_clear(&others, free);
	json_decref(seen);
	free(where);
	free(own);
}

static void outline_problem(struct outline *outline, const json_t *root, size_t gpu,
			    const struct problem *problem, enum rank rank)
{
	const json_t *note;

	outline_headline(outline, root, gpu, problem, rank);
	if (field(problem->first, "message"))
		add_detail(outline, RANK_ANSWER, "Error",
			   text_of("\"%s\" (%llu)", text_field(problem->first, "message"),
				   number_field(problem->first, "cuda_error")));
	outline_places(outline, root, problem);
	add_detail(outline, RANK_ANSWER, "Why",
		   with_source_names(text_field(problem->first, "reason"),
				     field(problem->result, "symbol")));
	FOR_EACH (note, field(problem->result, "notes"))
		if (!is_said(outline, json_string_value(note), NULL))
			add_detail(outline, RANK_FURTHER, "Note", copy_of(json_string_value(note)));
}

static void outline_problems_on(struct outline *outline, const json_t *root, size_t gpu)
{
	const json_t *device = item_of(root, "devices", gpu);
	struct list problems = { 0 };
	bool for_builders = false;
	const json_t *note;

	find_problems(root, gpu, &problems);
	add_paragraph(outline);
	for (size_t i = 0; i < problems.count; i++) {
		const struct problem *problem = problems.items[i];

		for_builders |= !is_prebuilt(root, problem->file);
		outline_problem(outline, root, gpu, problem, i ? RANK_FURTHER : RANK_ANSWER);
	}
	/* With nothing to blame, the notes say what a remedy is for. */
	if (!problems.count && count_of(device, "remedies"))
		FOR_EACH (note, field(device, "notes"))
			add_row(outline, RANK_ANSWER, copy_of(json_string_value(note)));
	outline_remedies(outline, field(device, "remedies"), RANK_ANSWER, for_builders);
	list_clear(&problems, free_problem);
}

void outline_problems(struct outline *outline, const json_t *root)
{
	for (size_t gpu = 0; gpu < count_of(root, "devices"); gpu++)
		if (!repeats_a_gpu(root, gpu))
			outline_problems_on(outline, root, gpu);
}
