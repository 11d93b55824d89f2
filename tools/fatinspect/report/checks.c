#include "report/report.h"

#define DIFF_INDENT 18

void print_gate(const json_t *gate)
{
	bool passed = json_is_true(json_object_get(gate, "passed"));
	const json_t *failure;
	size_t i;

	start_paragraph();
	say_in(passed ? GREEN : RED, 0, passed ? "Gate passed" : "Gate FAILED");
	end_line();
	json_array_foreach (json_object_get(gate, "failures"), i, failure) {
		const char *path = string_in(failure, "path");

		say("  %s%s%s", path ? path : "", path ? ": " : "", string_in(failure, "text"));
		end_line();
	}
}

static void print_diff_line(const char *label, enum colour colour, const char *text)
{
	say("  ");
	say_in(colour, DIFF_INDENT - 2, label);
	say_wrapped(DIFF_INDENT, text);
}

static void print_diff_figures(const json_t *old, const json_t *new)
{
	const char *drivers[] = { string_in(old, "oldest_driver_cuda"),
				  string_in(new, "oldest_driver_cuda") };
	unsigned long long before = number_in(old, "device_code_bytes");
	unsigned long long after = number_in(new, "device_code_bytes");
	char sizes[3][24];
	char *text =
		text_of("%s%s -> %s%s", drivers[0] ? "CUDA " : "none", drivers[0] ? drivers[0] : "",
			drivers[1] ? "CUDA " : "none", drivers[1] ? drivers[1] : "");

	print_diff_line("Oldest driver", PLAIN, text);
	free(text);
	text = text_of("%s -> %s (%c%s)", size_text(before, sizes[0]), size_text(after, sizes[1]),
		       after < before ? '-' : '+',
		       size_text(after < before ? before - after : after - before, sizes[2]));
	print_diff_line("Device code", PLAIN, text);
	free(text);
}

void print_diff(const struct run *run, const json_t *diff)
{
	static const struct {
		const char *key;
		const char *label;
		enum colour colour;
	} changes[] = {
		{ "lost", "GPUs LOST", RED },
		{ "uncertain", "Now unknown", YELLOW },
		{ "to_jit", "Native to JIT", YELLOW },
		{ "gained", "GPUs gained", GREEN },
		{ "to_native", "JIT to native", GREEN },
	};
	const json_t *old = json_object_get(diff, "old");
	const json_t *new = json_object_get(diff, "new");
	bool changed = false;

	start_paragraph();
	say("From %s to %s", string_in(old, "path"), string_in(new, "path"));
	end_line();
	for (size_t i = 0; i < COUNT(changes); i++) {
		char *text = NULL;

		append_generations(run, json_object_get(diff, changes[i].key), &text);
		if (text)
			print_diff_line(changes[i].label, changes[i].colour, text);
		changed |= text != NULL;
		free(text);
	}
	if (!changed)
		print_diff_line("GPUs", PLAIN, "no change");
	print_diff_figures(old, new);
}

static void print_difference(const struct run *run, const struct record *record,
			     const json_t *difference)
{
	const struct fatbin_gpu *gpu = run->gpus.items[number_in(difference, "device")];

	say("  %s, container %llu at offset %llu, GPU %d: ", record->path,
	    number_in(difference, "container"), number_in(difference, "offset"), gpu->index);
	if (json_is_null(json_object_get(difference, "predicted")))
		say("no prediction");
	else
		say("predicted %llu", number_in(difference, "predicted"));
	say(", the driver %s", string_in(difference, "outcome"));
	if (!json_is_null(json_object_get(difference, "actual")))
		say(" %llu", number_in(difference, "actual"));
	end_line();
}

void print_verification(const struct run *run)
{
	unsigned long long differences = 0;
	unsigned long long checked = 0;
	unsigned long long skipped = 0;

	start_paragraph();
	say("Verification by fatinspect %s against the driver of", fatbin_version());
	end_line();
	for (size_t i = 0; i < run->gpus.count; i++)
		print_gpu(run, i);
	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];
		const json_t *difference;
		size_t k;

		checked += number_in(record->verify, "checked");
		skipped += number_in(record->verify, "skipped");
		json_array_foreach (json_object_get(record->verify, "differences"), k, difference) {
			print_difference(run, record, difference);
			differences++;
		}
	}
	say("%llu container%s checked, %llu skipped (relocatable), ", checked, plural(checked),
	    skipped);
	if (differences)
		say("%llu difference%s. Please send this report, or that of --json --images, to "
		    "the "
		    "maintainers.",
		    differences, plural(differences));
	else
		say_in(GREEN, 0, "no difference");
	end_line();
}

void print_extraction(const struct run *run)
{
	unsigned long long count = 0;

	for (size_t i = 0; i < run->records.count; i++)
		count += json_array_size(((const struct record *)run->records.items[i])->extracted);
	start_paragraph();
	say("Wrote %llu image%s to %s", count, plural(count), run->options->extract);
	end_line();
}
