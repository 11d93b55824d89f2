#include "report/report.h"

#define LIST_INDENT 16

void append_generations(const struct run *run, const json_t *ccs, char **text)
{
	const char *previous = "";
	const json_t *cc;
	size_t i;

	json_array_foreach (ccs, i, cc) {
		const char *name = "";

		for (size_t k = 0; k < run->range.count; k++) {
			const struct fatbin_gpu *gpu = run->range.items[k];
			json_t *own = json_cc(gpu->cc);

			if (json_equal(own, cc) && gpu->architecture)
				name = gpu->architecture;
			json_decref(own);
		}
		if (strcmp(name, previous) != 0)
			append(text, "%s%s", i ? ", " : "", name);
		append(text, " %s", json_string_value(cc));
		previous = name;
	}
}

static uint32_t cc_at(const struct run *run, size_t index)
{
	return ((const struct fatbin_gpu *)run->range.items[index])->cc;
}

/* The GPUs with one verdict. Failures on the oldest ones are summed up rather than listed. */
static char *list_gpus(const struct run *run, const struct list *records,
		       enum fatbin_verdict verdict)
{
	json_t *ccs = json_array();
	char *text = NULL;
	size_t first = 0;

	while (verdict == FATBIN_VERDICT_FAILS && first < run->range.count &&
	       joint_reach(records, first).verdict == verdict)
		first++;
	for (size_t i = first; i < run->range.count; i++)
		if (joint_reach(records, i).verdict == verdict)
			json_array_append_new(ccs, json_cc(cc_at(run, i)));
	if (first == run->range.count)
		append(&text, "every GPU");
	else if (first)
		append(&text, "all before %u.%u%s", DOTTED(cc_at(run, first)),
		       json_array_size(ccs) ? ", " : "");
	append_generations(run, ccs, &text);
	json_decref(ccs);
	return text;
}

static void print_reach(const struct run *run, const char *title, const struct list *records)
{
	static const enum fatbin_verdict order[] = { FATBIN_VERDICT_NATIVE, FATBIN_VERDICT_JIT,
						     FATBIN_VERDICT_UNKNOWN, FATBIN_VERDICT_PARTIAL,
						     FATBIN_VERDICT_FAILS };

	say_in(BOLD, 0, title);
	end_line();
	for (size_t i = 0; i < COUNT(order); i++) {
		char *text = list_gpus(run, records, order[i]);

		if (text) {
			say("  ");
			print_verdict(order[i], LIST_INDENT - 2);
			say_wrapped(LIST_INDENT, text);
		}
		free(text);
	}
}

void print_range(const struct run *run)
{
	struct list readable = { 0 };

	for (size_t i = 0; i < run->records.count; i++) {
		struct record *record = run->records.items[i];

		if (has_code(record) && !record->error)
			list_add(&readable, record);
	}
	if (readable.count) {
		say_wrapped(0, "By compute capability, with the newest driver for each (--gpu NAME "
			       "tells why):");
		start_paragraph();
	}
	if (readable.count && run->scanned)
		print_reach(run, "Summary of all files together", &readable);
	for (size_t i = 0; !run->scanned && i < readable.count; i++)
		print_reach(run, label_of(readable.items[i]),
			    &(struct list){ &readable.items[i], 1, 1 });
	list_clear(&readable, NULL);
}
