/* fatinspect: options, then GPUs, then files, then a conclusion, then a report. */
#include "find/find.h"
#include "actions/inspect.h"
#include "report/report.h"

const char program_name[] = "fatinspect";

static void *allocate(size_t size)
{
	return must(malloc(size));
}

static void free_machine(void *machine)
{
	fatbin_machine_free(machine);
}

static void report_errors(const struct list *records)
{
	for (size_t i = 0; i < records->count; i++) {
		const struct record *record = records->items[i];

		if (record->error)
			complain("%s: %s", record->path, record->error);
	}
}

static void release_run(struct run *run)
{
	list_clear(&run->records, free_record);
	list_clear(&run->old_records, free_record);
	list_clear(&run->gpus, NULL);
	list_clear(&run->hidden, NULL);
	list_clear(&run->range, NULL);
	list_clear(&run->machines, free_machine);
	json_decref(run->extracted_names);
}

static enum exit_status report(const struct options *options)
{
	struct run run = { .options = options,
			   .jobs = options->jobs ? options->jobs : os_processors(),
			   .extracted_names = json_object() };
	struct conclusion conclusion;

	choose_gpus(&run);
	if (options->diff) {
		run.reading_old = true;
		inspect_inputs(&run, &(struct list){ (void **)&options->diff, 1, 1 }, 0,
			       &run.old_records);
		run.reading_old = false;
	}
	inspect_inputs(&run, &options->paths, options->pid, &run.records);
	stop_verifiers(&run);
	conclude(&run, &conclusion);
	report_errors(&run.old_records);
	report_errors(&run.records);
	(options->json ? print_json : print_text)(&run, &conclusion);
	release_conclusion(&conclusion);
	release_run(&run);
	return conclusion.status;
}

static enum exit_status act(struct list *arguments)
{
	enum exit_status status = EXIT_GOOD;
	struct options options;

	read_options(arguments, &options);
	use_colour(options.colour);
	if (options.show == SHOW_HELP) {
		print_help();
	} else if (options.show == SHOW_VERSION) {
		say("fatinspect %s", fatbin_version());
		end_line();
	} else {
		status = report(&options);
	}
	release_options(&options);
	if (!finish_output())
		die("cannot write the report");
	return status;
}

int main(int argc, char **argv)
{
	struct list arguments = { 0 };
	int status;

	json_set_alloc_funcs(allocate, free);
	/* Seeding is not safe once threads run. */
	json_object_seed(0);
	os_start(argc, argv, &arguments);
	if (arguments.count == 2 && starts_with(arguments.items[1], VERIFY_CHILD_OPTION))
		status = run_verify_child((char *)arguments.items[1] + strlen(VERIFY_CHILD_OPTION));
	else
		status = (int)act(&arguments);
	list_clear(&arguments, free);
	return status;
}
