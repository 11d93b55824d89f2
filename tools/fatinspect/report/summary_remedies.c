/* What can be done, as rows with their commands. */
#include "report/summary.h"

#define REMEDIES_FIRST 2
#define MOST_COMMANDS 5

bool is_prebuilt(const json_t *root, const json_t *file)
{
	const json_t *package = package_of(root, file);

	return field_is(package, "kind", "pip") || field_is(package, "kind", "conda");
}

static bool has_command(const struct row *row, const char *command)
{
	for (size_t i = 0; i < row->commands.count; i++)
		if (strcmp(row->commands.items[i], command) == 0)
			return true;
	return false;
}

/* A step that is taken for several files is said once, with a command for each. */
static void add_to_step(struct outline *outline, struct row *step, const json_t *remedy)
{
	const char *command = text_field(remedy, "command");
	/* One rewrite shows how the others go. */
	size_t most = field_is(remedy, "kind", "edit") ? 1 : MOST_COMMANDS;
	struct row *row;

	if (!command || has_command(step, command))
		return;
	if (outline->is_complete || step->commands.count < most) {
		add_command(step, command);
		return;
	}
	row = add_row(outline, RANK_DETAIL, NULL);
	row->noun = "command";
	row->is_left_out = true;
}

void outline_remedies(struct outline *outline, const json_t *remedies, enum rank rank,
		      bool for_builders)
{
	const json_t *remedy;
	bool has_install = false;
	size_t shown = 0;

	FOR_EACH (remedy, remedies) {
		bool is_rebuild = field_is(remedy, "kind", "rebuild");
		struct row *row = row_that_says(outline, text_field(remedy, "text"));

		if (is_rebuild && !for_builders && !outline->is_complete)
			continue;
		if (!row) {
			/* A build that fits is worth its lines wherever it stands. */
			bool is_first_install = !has_install && field_is(remedy, "kind", "install");
			enum rank later = is_first_install ? RANK_FIRST : RANK_FURTHER;

			has_install |= is_first_install;
			row = add_labelled_row(
				outline, shown++ < REMEDIES_FIRST || rank > later ? rank : later,
				is_rebuild ? "Rebuild" : "Fix",
				copy_of(text_field(remedy, "text")));
			row->noun = "suggestion";
			row->is_attached = rank != RANK_ANSWER;
		}
		add_to_step(outline, row, remedy);
	}
}
