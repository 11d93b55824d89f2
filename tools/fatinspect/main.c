/* fatinspect: options, then the command of --run, then GPUs, then the inspection. */
#include <errno.h>

#include "actions/verify.h"
#include "common/os.h"
#include "common/output.h"
#include "inspect.h"

const char program_name[] = "fatinspect";

static void *allocate(size_t size)
{
	return must(malloc(size));
}

static bool terminal_takes_colour(void)
{
	char *refusal = os_getenv("NO_COLOR");
	char *terminal = os_getenv("TERM");
	bool able = report_is_on_terminal() && !(refusal && *refusal) &&
		    !(terminal && strcmp(terminal, "dumb") == 0);

	free(terminal);
	free(refusal);
	return able;
}

/* With its value forgotten, --output takes the name of what was to be inspected. */
static bool holds_more_than_text(const char *path)
{
	uint64_t size;
	char head[FATBIN_IDENTIFY_SIZE];
	os_file file = os_status(path).kind == OS_FILE ? os_open(path, &size) : OS_NO_FILE;
	int64_t got = file == OS_NO_FILE ? 0 : os_read_at(file, 0, head, sizeof(head));

	if (file != OS_NO_FILE)
		os_close(file);
	return got > 0 && (memchr(head, 0, (size_t)got) || fatbin_identify(head, (size_t)got));
}

static bool is_same_file(const char *a, const char *b)
{
	struct os_status first = os_status(a);

	return first.kind == OS_FILE && strcmp(first.identity, os_status(b).identity) == 0;
}

static bool is_input(const struct options *options, const char *path)
{
	bool found = false;

	for (size_t i = 0; i < options->paths.count; i++)
		found |= is_same_file(path, options->paths.items[i]);
	for (size_t i = 0; i < options->command.count; i++)
		found |= is_same_file(path, options->command.items[i]);
	for (size_t i = 0; i < options->gpu_sources.count; i++) {
		const struct gpu_source *source = options->gpu_sources.items[i];

		found |= source->is_file && is_same_file(path, source->text);
	}
	return found;
}

static void direct_report(const struct options *options)
{
	if (options->output &&
	    (holds_more_than_text(options->output) || is_input(options, options->output)))
		die("%s: --output does not replace an input, or a file that is no text",
		    options->output);
	if (options->output && !report_to_file(options->output))
		die("%s: cannot write: %s", options->output, strerror(errno));
	if (!options->output && options->run)
		report_to_standard_error();
	use_colour(options->colour == COLOUR_ALWAYS ||
		   (options->colour == COLOUR_AUTO && terminal_takes_colour()));
}

/* Whatever can be mistyped is checked before the command runs, and CUDA starts only after it. */
static enum exit_status report(const struct options *options, struct watched **watched)
{
	enum exit_status status;
	struct gpus gpus;

	choose_named_gpus(options, &gpus);
	direct_report(options);
	if (options->run)
		*watched = watch_command(&options->command);
	choose_other_gpus(options, &gpus);
	status = inspect(options, &gpus, *watched);
	release_gpus(&gpus);
	return status;
}

static enum exit_status act(struct list *arguments, struct watched **watched)
{
	enum exit_status status = EXIT_GOOD;
	struct options options;

	read_options(arguments, &options);
	if (options.show == SHOW_HELP) {
		print_help();
	} else if (options.show == SHOW_VERSION) {
		say("fatinspect %s", fatbin_version());
		end_line();
	} else {
		status = report(&options, watched);
	}
	release_options(&options);
	if (finish_output())
		return status;
	complain("cannot write the report");
	return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
	struct list arguments = { 0 };
	struct watched *watched = NULL;
	struct ending ending;
	int status;

	json_set_alloc_funcs(allocate, free);
	/* Seeding is not safe once threads run. */
	json_object_seed(0);
	os_start(argc, argv, &arguments);
	if (arguments.count == 2 && starts_with(arguments.items[1], VERIFY_CHILD_OPTION))
		status = run_verify_child((char *)arguments.items[1] + strlen(VERIFY_CHILD_OPTION));
	else
		status = (int)act(&arguments, &watched);
	list_clear(&arguments, free);
	if (!watched)
		return status;
	ending = watched->ending;
	free_watched(watched);
	end_like_command(ending);
}
