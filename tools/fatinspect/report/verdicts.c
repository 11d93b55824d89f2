#include "common/demangle.h"
#include "report/report.h"

#define VERDICT_WIDTH 14
#define DETAIL_INDENT 13
/* Further problems on one GPU get a line each, without the reason and advice. */
#define MOST_EXPLAINED 10

static const struct {
	const char *word;
	enum colour colour;
} looks[] = {
	[FATBIN_VERDICT_UNKNOWN] = { "unknown", YELLOW },
	[FATBIN_VERDICT_NATIVE] = { "runs", GREEN },
	[FATBIN_VERDICT_JIT] = { "runs (JIT)", GREEN },
	[FATBIN_VERDICT_PARTIAL] = { "PARTLY FAILS", RED },
	[FATBIN_VERDICT_FAILS] = { "WILL FAIL", RED },
	[FATBIN_VERDICT_NONE] = { "no code", PLAIN },
};

void print_verdict(enum fatbin_verdict verdict, size_t width)
{
	say_in(looks[verdict].colour, width, looks[verdict].word);
}

/* A GPU keeps its own number, unless GPUs come from several places. */
static int number_of(const struct run *run, size_t index)
{
	const struct fatbin_gpu *gpu = run->gpus.items[index];

	return run->options->gpu_sources.count <= 1 && gpu->index >= 0 ? gpu->index : (int)index;
}

static void append_driver(const struct fatbin_gpu *gpu, char **text)
{
	static const char *const modes[] = { "", "", ", PTX forced", ", JIT off",
					     ", PTX forced and JIT off" };

	if (!gpu->driver_cuda)
		append(text, "newest driver");
	else if (gpu->driver_version)
		append(text, "driver %s (CUDA %u.%u)", gpu->driver_version,
		       DOTTED_CUDA(gpu->driver_cuda));
	else
		append(text, "%s CUDA %u.%u",
		       gpu->driver_assumed ? "its last driver," : "driver for",
		       DOTTED_CUDA(gpu->driver_cuda));
	append(text, "%s", modes[gpu->jit]);
}

void print_gpu(const struct run *run, size_t index)
{
	const struct fatbin_gpu *gpu = run->gpus.items[index];
	char *title = text_of("GPU %d", number_of(run, index));
	char *text =
		text_of("%s%scompute capability %u.%u (%s", gpu->name, *gpu->name ? ", " : "",
			DOTTED(gpu->cc),
			gpu->architecture ? gpu->architecture : "an architecture not yet known");

	if (gpu->cores_per_sm)
		append(&text, ", %u cores/SM", (unsigned)gpu->cores_per_sm);
	append(&text, "), ");
	append_driver(gpu, &text);
	say_in(BOLD, strlen(title) + 2, title);
	say_wrapped(strlen(title) + 2, text);
	free(text);
	free(title);
}

static void print_detail(const char *label, const char *text)
{
	say("    %-*s", DETAIL_INDENT - 4, label);
	say_wrapped(DETAIL_INDENT, text);
}

/* said holds the notes that this part of the report has given already. */
static void print_advice(const struct fatbin_result *result, json_t *said)
{
	static const char *const labels[] = { "Note", "Fix", "Rebuild" };
	const struct fatbin_advice *advice;

	for (size_t i = 0; (advice = fatbin_result_advice(result, i)); i++)
		if (advice->kind != FATBIN_ADVICE_NOTE || map_add(said, advice->text))
			print_detail(labels[advice->kind], advice->text);
}

static void print_headline(const struct record *record, size_t gpu, size_t width)
{
	enum fatbin_verdict verdict = verdict_of(record, gpu);
	const struct fatbin_result *result =
		verdict == FATBIN_VERDICT_UNKNOWN ? NULL : record->results.items[gpu];

	print_label(record, width, false);
	print_verdict(verdict, result && (result->message || result->target) ? VERDICT_WIDTH : 0);
	if (result && result->message)
		say("\"%s\" (%d)", result->message, result->cuda_error);
	else if (result && result->target)
		say("%s", result->target);
	end_line();
}

/* The library names a kernel by its symbol; a person knows it by its name in the source. */
static void print_reason(const struct fatbin_result *result)
{
	const char *symbol = result->symbol ? strstr(result->reason, result->symbol) : NULL;
	char *name = demangle(symbol ? result->symbol : "");
	char *text = symbol ? text_of("%.*s%.200s%s", (int)(symbol - result->reason),
				      result->reason, name, symbol + strlen(result->symbol))
			    : copy_of(result->reason);

	print_detail("Why", text);
	free(text);
	free(name);
}

static void print_details(const struct record *record, size_t gpu, json_t *said)
{
	const struct fatbin_result *result;

	if (record->error || record->missing) {
		print_detail("Why", record->error ? record->error : MISSING_REASON);
		if (record->missing)
			print_detail("Fix", MISSING_ADVICE);
		return;
	}
	result = record->results.items[gpu];
	if (!loads(result->verdict) && record->needed_by)
		print_detail("File", record->path);
	if (!loads(result->verdict))
		print_reason(result);
	print_advice(result, said);
}

/* With no driver stated, the reader still wants to know which will do. */
static void print_oldest_driver(const struct run *run, size_t gpu, const char *start)
{
	const struct fatbin_result *strictest = NULL;

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];
		enum fatbin_verdict verdict = verdict_of(record, gpu);
		const struct fatbin_result *result =
			loads(verdict) ? record->results.items[gpu] : NULL;

		if (breaks(verdict))
			return;
		if (result &&
		    (!strictest || result->oldest_driver_cuda > strictest->oldest_driver_cuda))
			strictest = result;
	}
	if (!strictest || !strictest->oldest_driver ||
	    !((const struct fatbin_gpu *)run->gpus.items[gpu])->driver_assumed)
		return;
	say("%sThe oldest driver that will do is %s (CUDA %u.%u).", start, strictest->oldest_driver,
	    DOTTED_CUDA(strictest->oldest_driver_cuda));
	end_line();
}

static bool is_twin(const struct run *run, size_t index)
{
	const struct fatbin_gpu *gpu = run->gpus.items[index];

	for (size_t i = 0; i < index; i++) {
		const struct fatbin_gpu *other = run->gpus.items[i];

		if (other->cc == gpu->cc && other->driver_cuda == gpu->driver_cuda &&
		    strcmp(other->name, gpu->name) == 0)
			return true;
	}
	return false;
}

static void print_problems_on(const struct run *run, size_t gpu)
{
	static const enum fatbin_verdict order[] = { FATBIN_VERDICT_FAILS, FATBIN_VERDICT_PARTIAL,
						     FATBIN_VERDICT_UNKNOWN };
	size_t width = run->scanned ? 0 : label_width(run, false);
	json_t *said = json_object();
	size_t printed = 0;

	for (size_t k = 0; k < COUNT(order); k++) {
		for (size_t i = 0; i < run->records.count; i++) {
			const struct record *record = run->records.items[i];

			if (verdict_of(record, gpu) != order[k] || record->error)
				continue;
			if (!printed++) {
				start_paragraph();
				print_gpu(run, gpu);
			}
			print_headline(record, gpu, width);
			if (printed <= MOST_EXPLAINED)
				print_details(record, gpu, said);
		}
	}
	json_decref(said);
}

void print_problems(const struct run *run)
{
	for (size_t i = 0; i < run->gpus.count; i++)
		if (!is_twin(run, i))
			print_problems_on(run, i);
}

static bool has_verdict(const struct run *run, const struct record *record)
{
	for (size_t i = 0; i < run->gpus.count; i++)
		if (verdict_of(record, i) != FATBIN_VERDICT_NONE)
			return true;
	return has_code(record);
}

static void print_notes(const struct run *run)
{
	json_t *said = json_object();

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		for (size_t gpu = 0; gpu < run->gpus.count; gpu++)
			if (loads(verdict_of(record, gpu)))
				print_advice(record->results.items[gpu], said);
	}
	json_decref(said);
}

void print_matrix(const struct run *run)
{
	size_t width = label_width(run, false);
	size_t last = run->gpus.count - 1;

	start_paragraph();
	say("%*s", (int)width + 2, "");
	for (size_t gpu = 0; gpu <= last; gpu++) {
		char *title =
			text_of("GPU %d (%u.%u)", number_of(run, gpu),
				DOTTED(((const struct fatbin_gpu *)run->gpus.items[gpu])->cc));

		say_in(BOLD, gpu < last ? VERDICT_WIDTH + 1 : 0, title);
		free(title);
	}
	end_line();
	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		if (!has_verdict(run, record) && !run->options->all)
			continue;
		print_label(record, width, false);
		for (size_t gpu = 0; gpu <= last; gpu++)
			print_verdict(verdict_of(record, gpu), gpu < last ? VERDICT_WIDTH + 1 : 0);
		end_line();
	}
	print_notes(run);
}

static void print_single(const struct run *run)
{
	size_t width = label_width(run, false);
	json_t *said = json_object();
	bool any = false;

	for (size_t i = 0; i < run->records.count; i++)
		any |= has_verdict(run, run->records.items[i]);
	for (size_t i = 0; i < run->records.count; i++) {
		if (any && !has_verdict(run, run->records.items[i]))
			continue;
		print_headline(run->records.items[i], 0, width);
		print_details(run->records.items[i], 0, said);
	}
	json_decref(said);
}

void print_verdicts(const struct run *run)
{
	start_paragraph();
	for (size_t i = 0; i < run->gpus.count; i++) {
		print_gpu(run, i);
		if (run->gpus.count == 1)
			print_single(run);
		print_oldest_driver(run, i, run->gpus.count == 1 ? "  " : "       ");
	}
	if (run->gpus.count > 1) {
		print_matrix(run);
		print_problems(run);
	}
}

void print_summary(const struct run *run, const struct conclusion *conclusion)
{
	static const char *const phrases[] = { "unknown", "native", "through JIT", "partly failing",
					       "failing" };

	start_paragraph();
	say_in(BOLD, 0, "Summary");
	end_line();
	for (size_t gpu = 0; gpu < run->gpus.count; gpu++) {
		unsigned long long counts[FATBIN_VERDICT_NONE + 1] = { 0 };
		const char *separator = "";

		for (size_t i = 0; i < run->records.count; i++)
			counts[verdict_of(run->records.items[i], gpu)]++;
		print_gpu(run, gpu);
		say("  ");
		print_verdict(conclusion->verdicts[gpu], 0);
		for (size_t k = COUNT(phrases); k-- > 0;) {
			if (counts[k])
				say("%s%llu file%s %s", *separator ? separator : ": ", counts[k],
				    plural(counts[k]), phrases[k]);
			separator = counts[k] ? ", " : separator;
		}
		end_line();
		print_oldest_driver(run, gpu, "  ");
	}
}
