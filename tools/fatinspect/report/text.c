/* The order of the text report's parts. */
#include "report/report.h"

static void print_machine_notes(const struct run *run)
{
	if (run->notice || run->hidden.count)
		start_paragraph();
	if (run->notice)
		say_wrapped(0, run->notice);
	for (size_t i = 0; i < run->hidden.count; i++) {
		const struct fatbin_gpu *gpu = run->hidden.items[i];

		say("Installed, but not shown by CUDA: %s", gpu->name);
		if (gpu->cc)
			say(", compute capability %u.%u", DOTTED(gpu->cc));
		end_line();
	}
	if (run->notice)
		print_range(run);
}

static void print_contents(const struct run *run, const struct conclusion *conclusion)
{
	const struct options *options = run->options;

	for (size_t i = 0; i < run->records.count; i++) {
		print_containers(run, run->records.items[i]);
		if (options->kernels && !options->sizes)
			print_kernels(run, run->records.items[i]);
	}
	if (conclusion->sizes)
		print_sizes(conclusion->sizes);
	if (conclusion->sizes && options->kernels)
		print_largest_kernels(run);
	if (options->extract)
		print_extraction(run);
}

/* Said only where nothing else explains a failure that the user has seen. */
static void print_plugin_hint(const struct run *run, const struct conclusion *conclusion)
{
	bool has_program = false;

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		has_program |=
			record->format == FATBIN_FORMAT_ELF || record->format == FATBIN_FORMAT_PE;
	}
	if (!has_program || run->options->no_deps || conclusion->status == EXIT_FAILS ||
	    (!run->gpus.count && !run->notice))
		return;
	start_paragraph();
	say_wrapped(0,
		    "Plug-ins that load at run time are not included: scan their directory, or use "
		    "--pid.");
}

static void print_scan(const struct run *run, const struct conclusion *conclusion)
{
	print_problems(run);
	if (run->gpus.count > 1 && run->records.count)
		print_matrix(run);
	else
		print_inventory(run);
	if (!any_code(&run->records)) {
		start_paragraph();
		say_wrapped(0, "No device code was found.");
	}
	print_contents(run, conclusion);
	print_machine_notes(run);
	if (run->gpus.count)
		print_summary(run, conclusion);
}

static void print_named(const struct run *run, const struct conclusion *conclusion)
{
	print_inventory(run);
	print_unfound(run);
	print_contents(run, conclusion);
	if (run->gpus.count)
		print_verdicts(run);
	print_machine_notes(run);
	print_plugin_hint(run, conclusion);
}

void print_text(const struct run *run, const struct conclusion *conclusion)
{
	if (conclusion->diff) {
		print_diff(run, conclusion->diff);
		print_contents(run, conclusion);
	} else if (run->scanned) {
		print_scan(run, conclusion);
	} else {
		print_named(run, conclusion);
	}
	if (run->options->verify)
		print_verification(run);
	if (conclusion->gate)
		print_gate(conclusion->gate);
}
