/* The "run" object as text. */
#include "run/run.h"

#include "common/output.h"

#define LABEL_WIDTH 10
#define SHOWN_FAILURES 8
#define SHOWN_KERNELS 3
#define LONGEST_KERNEL 160

/* Windows ends a crashed program with a status that people know in hexadecimal. */
#define FIRST_NT_ERROR 0xc0000000

static const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static long long number_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool holds(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static void say_row(const char *label, char *text)
{
	say("  %-*s", LABEL_WIDTH - 2, label);
	say_wrapped(LABEL_WIDTH, text);
	free(text);
}

static void say_sentence(char *text)
{
	say_wrapped(0, text);
	free(text);
}

static void print_ending(const json_t *run)
{
	long long status = number_at(run, "exit_status");
	char *text;

	if (number_at(run, "signal"))
		text = text_of("The command was ended by signal %lld.", number_at(run, "signal"));
	else
		text = text_of(status >= FIRST_NT_ERROR ? "The command ended with status 0x%llx."
							: "The command ended with status %lld.",
			       status);
	if (holds(run, "driver_watched") && !json_array_size(json_object_get(run, "failures")))
		append(&text, " No failure to load GPU code was seen.");
	say_sentence(text);
}

/* Failures that differ only in their kernels are told together. */
static bool is_alike(const json_t *a, const json_t *b)
{
	static const char *const keys[] = { "path", "from_memory", "cuda_error", "reason" };

	for (size_t i = 0; i < COUNT(keys); i++)
		if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
			return false;
	return true;
}

static void say_kernel(const char *label, const char *name)
{
	int length = LONGEST_KERNEL;

	if (strlen(name) <= LONGEST_KERNEL) {
		say_row(label, copy_of(name));
		return;
	}
	while ((name[length] & 0xc0) == 0x80)
		length--;
	say_row(label, text_of("%.*s...", length, name));
}

static void print_kernels(const struct list *group)
{
	json_t *seen = json_object();
	bool asked_for = text_at(group->items[0], "kernel");
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		const char *kernel = text_at(group->items[i], "kernel");
		const json_t *candidates = json_object_get(group->items[i], "unit_kernels");

		for (size_t k = 0; k < (asked_for ? !!kernel : json_array_size(candidates)); k++) {
			const char *name =
				asked_for ? kernel
					  : json_string_value(json_array_get(candidates, k));

			if (map_add(seen, name) && count++ < SHOWN_KERNELS)
				say_kernel(count > 1 ? "" : asked_for ? "Kernel" : "Holds", name);
		}
	}
	if (count > SHOWN_KERNELS)
		say_row("", copy_of("and more"));
	json_decref(seen);
}

static const char *outcome_text(const char *outcome)
{
	if (strcmp(outcome, "last") == 0)
		return "The command failed after this, and that process ran no more GPU code.";
	if (strcmp(outcome, "continued") == 0)
		return "Other GPU code ran after this, and then the command failed. The program "
		       "may have "
		       "got past this error, or have noticed it late.";
	return "This did not stop the command. Unless the program has another way to do the work, "
	       "its results may be wrong.";
}

static void print_failure(const struct list *group)
{
	const json_t *failure = group->items[0];
	const char *path = text_at(failure, "path");
	const char *message = text_at(failure, "message");
	const json_t *remedy;
	size_t i;

	start_paragraph();
	say_in(strcmp(text_at(failure, "outcome"), "survived") == 0 ? YELLOW : RED, 0, "Seen:");
	say(" the driver refused GPU code %s ",
	    holds(failure, "from_memory") ? "made in memory, and loaded by" : "in");
	say_in(BOLD, 0, path ? path : "an unknown part of the program");
	end_line();
	print_kernels(group);
	say_row("Error", text_of("%lld%s%s", number_at(failure, "cuda_error"), message ? ", " : "",
				 message ? message : ""));
	say_row("Why",
		text_of("%s%s", text_at(failure, "reason"),
			holds(failure, "predicted") ? "" : " This failure was not predicted."));
	json_array_foreach (json_object_get(failure, "remedies"), i, remedy) {
		say_row(i ? "Or" : "Remedy", copy_of(text_at(remedy, "text")));
		if (text_at(remedy, "command")) {
			say("%*s%s", LABEL_WIDTH + 2, "", text_at(remedy, "command"));
			end_line();
		}
	}
	say_row("Then", copy_of(outcome_text(text_at(failure, "outcome"))));
}

static void print_failures(const json_t *failures)
{
	struct list groups[SHOWN_FAILURES] = { 0 };
	size_t left_out = 0;
	json_t *failure;
	size_t i;

	json_array_foreach (failures, i, failure) {
		size_t place = 0;

		while (place < SHOWN_FAILURES && groups[place].count &&
		       !is_alike(groups[place].items[0], failure))
			place++;
		if (place < SHOWN_FAILURES)
			list_add(&groups[place], failure);
		else
			left_out++;
	}
	for (i = 0; i < SHOWN_FAILURES && groups[i].count; i++) {
		print_failure(&groups[i]);
		list_clear(&groups[i], NULL);
	}
	if (left_out)
		say_sentence(text_of("Further failures, which --json lists: %zu.", left_out));
}

static const char *unwatched_text(const char *kind)
{
	if (strcmp(kind, "static") == 0)
		return "it is statically linked";
	if (strcmp(kind, "setuid") == 0)
		return "it is setuid, or has other privileges of its own";
	if (strcmp(kind, "32-bit") == 0)
		return "it is a 32-bit program";
	return "it ran without LD_AUDIT, as another user, or on a C library that does not allow it";
}

static void print_probes(const json_t *probes)
{
	const char *path = text_at(json_array_get(probes, 0), "path");
	size_t count = json_array_size(probes);

	say_sentence(text_of("The command went on after %zu refused %s for code that is probably "
			     "optional%s%s. --json has the details.",
			     count, count == 1 ? "request" : "requests",
			     !path	  ? ""
			     : count == 1 ? ", in "
					  : ", the first in ",
			     path ? path : ""));
}

static void print_limits(const json_t *run)
{
	size_t probes = json_array_size(json_object_get(run, "probes"));
	const json_t *unwatched = json_object_get(run, "unwatched");
	const json_t *notes = json_object_get(run, "notes");
	const json_t *item;
	size_t i;

	if (json_array_size(json_object_get(run, "failures")) &&
	    probes + json_array_size(unwatched) + json_array_size(notes))
		start_paragraph();
	if (probes)
		print_probes(json_object_get(run, "probes"));
	json_array_foreach (unwatched, i, item)
		say_sentence(text_of("%s could not be watched: %s. Only its own file is judged.",
				     text_at(item, "path"), unwatched_text(text_at(item, "kind"))));
	json_array_foreach (notes, i, item)
		say_wrapped(0, json_string_value(item));
}

void print_watched(const json_t *run)
{
	start_paragraph();
	print_ending(run);
	print_failures(json_object_get(run, "failures"));
	print_limits(run);
	start_paragraph();
	say_wrapped(0,
		    "The rest is predicted from the files that were loaded, whether or not their "
		    "GPU code was used.");
}
