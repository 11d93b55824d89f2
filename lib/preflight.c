/* The start-up check: the modules of this process against the live GPUs. */
#include <stdlib.h>

#include "base/bytes.h"
#include "base/os.h"
#include "device/machine.h"
#include "match/match.h"

struct report {
	struct fatbin_report api;
	fatbin_machine *machine;
	struct fb_array gpus; /* of struct fatbin_report_gpu */
	struct fb_pool pool;
};

struct run {
	struct fatbin_preflight_options options;
	struct report *report;
	struct fatbin_error error; /* the first module that could not be read */
	bool exhausted;
	bool passed_over; /* a module was only sampled */
	bool thorough;
};

static const struct report no_memory = {
	.api.message = "The GPU check ran out of memory, so nothing is known.",
};

static struct fatbin_report_gpu *entry_at(const struct report *report, size_t index)
{
	return (struct fatbin_report_gpu *)report->gpus.items + index;
}

static bool blocks(enum fatbin_verdict verdict)
{
	return verdict == FATBIN_VERDICT_FAILS || verdict == FATBIN_VERDICT_PARTIAL;
}

static void choose_gpus(struct run *run)
{
	const struct fatbin_gpu *gpu;

	for (size_t i = 0; (gpu = fatbin_machine_gpu(run->report->machine, i)); i++) {
		struct fatbin_report_gpu *entry;

		/* A GPU without a number may be the one that was asked for. */
		if (gpu->visibility == FATBIN_GPU_HIDDEN ||
		    (run->options.one_gpu && gpu->index >= 0 &&
		     gpu->index != run->options.gpu_index))
			continue;
		entry = fb_array_push(&run->report->gpus, sizeof(*entry));
		if (entry)
			*entry = (struct fatbin_report_gpu){ .gpu = gpu,
							     .verdict = FATBIN_VERDICT_NONE };
		run->exhausted |= !entry;
	}
}

static fb_status judge(struct run *run, const fatbin_file *file, const char *path,
		       struct fatbin_report_gpu *entry, struct fatbin_error *error)
{
	struct fatbin_check_options options = { .size = sizeof(options),
						.flags = run->options.flags };
	const struct fatbin_result *result;

	if (!run->options.module_path && !run->options.module_address)
		options.flags |= FATBIN_CHECK_AS_PART;
	FB_TRY(fatbin_check(file, entry->gpu, &options, &result, error));
	if (fatbin_verdict_worse(entry->verdict, result->verdict) == entry->verdict) {
		fatbin_result_free(result);
		return FATBIN_OK;
	}
	fatbin_result_free(entry->result);
	entry->result = result;
	entry->verdict = result->verdict;
	entry->module = fb_pool_printable(&run->report->pool, path);
	return entry->module ? FATBIN_OK : fb_no_memory(error);
}

static bool loads_everywhere(const struct run *run, const fatbin_file *file)
{
	struct fb_judgement judgement;
	struct fb_question question;

	for (size_t i = 0; i < run->report->gpus.count; i++)
		if (fb_ask(file, entry_at(run->report, i)->gpu, NULL, &question, NULL) ||
		    fb_judge(&question, &judgement, NULL) || !fb_loads(judgement.verdict))
			return false;
	return true;
}

/*
 * cuFFT keeps tens of thousands of containers among its data, of which one that loads is enough.
 * If the first few show that, *file is left NULL and the rest is not read.
 */
static fb_status open_module(struct run *run, const char *path, fatbin_file **file,
			     struct fatbin_error *error)
{
	struct fatbin_open_options options = { .size = sizeof(options),
					       .sweep = FATBIN_SWEEP_IF_CUDA };
	bool harmless;

	FB_TRY(fb_open_sample(path, &options, file, error));
	if (!(*file)->sampled)
		return FATBIN_OK;
	harmless = !run->thorough && loads_everywhere(run, *file);
	run->passed_over |= harmless;
	fatbin_close(*file);
	*file = NULL;
	return harmless ? FATBIN_OK : fatbin_open(path, &options, file, error);
}

static fb_status judge_module(struct run *run, const struct fatbin_module *module,
			      struct fatbin_error *error)
{
	fb_status status = FATBIN_OK;
	fatbin_file *file;

	if (!module->open_path)
		return fb_fail(error, FATBIN_ERROR_IO, "it was deleted or replaced after loading");
	FB_TRY(open_module(run, module->open_path, &file, error));
	if (file && (file->info.container_count || file->info.runtime))
		for (size_t i = 0; !status && i < run->report->gpus.count; i++)
			status = judge(run, file, module->path, entry_at(run->report, i), error);
	fatbin_close(file);
	return status;
}

static int visit_module(const struct fatbin_module *module, void *context)
{
	struct run *run = context;
	struct fatbin_error error;
	fb_status status = judge_module(run, module, &error);

	/* Just-in-time compilers map executable files that are no modules. */
	if (status == FATBIN_ERROR_FORMAT && !run->options.module_path)
		return 0;
	if (status && !run->error.code) {
		run->error = error;
		fb_error_prefix(&run->error, "module", module->path);
	}
	run->exhausted |= status == FATBIN_ERROR_MEMORY;
	return run->exhausted;
}

static int visit_chosen_module(const struct fatbin_module *module, void *context)
{
	struct run *run = context;

	run->error.code = FATBIN_OK;
	visit_module(module, context);
	return 1;
}

static void judge_modules(struct run *run)
{
	const struct fatbin_preflight_options *options = &run->options;

	if (options->module_path) {
		visit_module(&(struct fatbin_module){ options->module_path, options->module_path },
			     run);
	} else if (options->module_address) {
		fb_error_set(&run->error, FATBIN_ERROR_ARGUMENT, 0, "no module holds the address");
		fb_os_modules(0, options->module_address, visit_chosen_module, run, &run->error);
	} else {
		fatbin_process_modules(0, visit_module, run, &run->error);
	}
}

static void describe(const struct run *run, const struct fatbin_report_gpu *entry,
		     struct fb_text *text)
{
	const struct fatbin_result *result = entry->result;
	const struct fatbin_advice *advice;

	fb_text_add(text, "%s (compute capability %u.%u): ", entry->gpu->name,
		    FB_DOTTED(entry->gpu->cc));
	if (entry->verdict == FATBIN_VERDICT_UNKNOWN && !result) {
		fb_text_add(text, "the check could not tell whether the GPU code loads (%s).",
			    run->error.text);
	} else if (!result) {
		fb_text_add(text, "no GPU code was found in this program.");
	} else if (entry->verdict == FATBIN_VERDICT_NATIVE) {
		fb_text_add(text, "the GPU code loads.");
	} else {
		fb_text_add(text, "%s %s. %s", fb_base_name(entry->module),
			    entry->verdict == FATBIN_VERDICT_JIT     ? "can use this GPU"
			    : entry->verdict == FATBIN_VERDICT_FAILS ? "cannot use this GPU"
			    : entry->verdict == FATBIN_VERDICT_PARTIAL
				    ? "can use this GPU only in part"
				    : "may be able to use this GPU",
			    result->reason);
		for (size_t i = 0; (advice = fatbin_result_advice(result, i)); i++)
			if (advice->kind != FATBIN_ADVICE_REBUILD)
				fb_text_add(text, " %s", advice->text);
	}
}

/* Leaves the text as it is: its parts are printable, and its line ends are meant. */
static const char *keep(struct run *run, struct fb_text *text)
{
	const char *kept = text->failed ? NULL : fb_pool_string(&run->report->pool, text->data);

	free(text->data);
	run->exhausted |= !kept;
	return kept;
}

/* Whether a GPU makes a better report than another: good, then unknown, then failing. */
static bool fares_better(enum fatbin_verdict verdict, enum fatbin_verdict other)
{
	return fatbin_verdict_worse(verdict, other) != verdict;
}

static void conclude(struct run *run)
{
	struct report *report = run->report;
	struct fb_text lines = { 0 };

	report->api.verdict = FATBIN_VERDICT_FAILS;
	for (size_t i = 0; !run->exhausted && i < report->gpus.count; i++) {
		struct fatbin_report_gpu *entry = entry_at(report, i);
		struct fb_text text = { 0 };

		if (run->error.code && !blocks(entry->verdict)) {
			fatbin_result_free(entry->result);
			*entry = (struct fatbin_report_gpu){ .gpu = entry->gpu };
		}
		describe(run, entry, &text);
		entry->message = keep(run, &text);
		fb_text_add(&lines, "%s%s", i ? "\n" : "", entry->message ? entry->message : "");
		if (fares_better(entry->verdict, report->api.verdict))
			report->api.verdict = entry->verdict;
	}
	fb_text_add(&lines, "%s", "");
	report->api.message = keep(run, &lines);
}

static void give_up(struct run *run, const char *why)
{
	struct fb_text text = { 0 };

	fb_text_add(&text, "The GPU check was skipped. %s", why);
	run->report->api.message = keep(run, &text);
}

/* Only then is it worth asking NVML too, for a hidden GPU that would work. */
static bool may_hide_gpus(void)
{
	char ignored[2];

	return fb_os_getenv("CUDA_VISIBLE_DEVICES", ignored, sizeof(ignored));
}

static void check(struct run *run, const struct fatbin_preflight_options *options)
{
	struct fatbin_machine_options machine = { .size = sizeof(machine) };
	struct report *report = run->report;
	const char *sentence;

	if (!fb_copy_options(&run->options, sizeof(run->options), options, &run->error) &&
	    run->options.reserved)
		fb_error_set(&run->error, FATBIN_ERROR_ARGUMENT, 0, "a reserved option is set");
	machine.probe = run->options.probe;
	if (run->error.code ||
	    fb_machine_live(&machine, may_hide_gpus(), &report->machine, &run->error)) {
		give_up(run, run->error.text);
		return;
	}
	report->api.trouble = fatbin_machine_trouble(report->machine, &sentence);
	choose_gpus(run);
	if (!report->gpus.count) {
		give_up(run, *sentence ? sentence : "No GPU has the number that was asked for.");
		return;
	}
	judge_modules(run);
	/* A sample cannot tell native from JIT, which matters only if nothing else gave a verdict.
	 */
	run->thorough = run->passed_over && entry_at(report, 0)->verdict == FATBIN_VERDICT_NONE;
	if (run->thorough)
		judge_modules(run);
	conclude(run);
}

int fatbin_preflight(const struct fatbin_preflight_options *options,
		     const struct fatbin_report **report)
{
	struct run run = { .report = calloc(1, sizeof(*run.report)) };
	const struct fatbin_report *made = &no_memory.api;
	bool blocked;

	if (run.report) {
		check(&run, options);
		if (run.exhausted)
			fatbin_report_free(&run.report->api);
		else
			made = &run.report->api;
	}
	blocked = blocks(made->verdict);
	if (report)
		*report = made;
	else
		fatbin_report_free(made);
	return blocked;
}

const struct fatbin_report_gpu *fatbin_report_get(const struct fatbin_report *report, size_t index)
{
	const struct report *own = (const struct report *)report;

	return index < own->gpus.count ? entry_at(own, index) : NULL;
}

void fatbin_report_free(const struct fatbin_report *report)
{
	struct report *own = (struct report *)report;

	if (!own || own == &no_memory)
		return;
	for (size_t i = 0; i < own->gpus.count; i++)
		fatbin_result_free(entry_at(own, i)->result);
	free(own->gpus.items);
	fatbin_machine_free(own->machine);
	fb_pool_free(&own->pool);
	free(own);
}
