/* The JSON report. docs/report.schema.json describes it. */
#include "actions/inspect.h"
#include "report/report.h"

#define SCHEMA 1

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

static json_t *positive(uint64_t figure)
{
	return figure ? json_integer((json_int_t)figure) : json_null();
}

static json_t *texts(const struct list *list)
{
	json_t *array = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, json_text(list->items[i]));
	return array;
}

/* verdicts may be NULL. */
static json_t *describe_gpus(const struct list *gpus, const enum fatbin_verdict *verdicts)
{
	static const char *const modes[] = { "auto", "auto", "force", "off", "neither" };
	json_t *array = json_array();

	for (size_t i = 0; i < gpus->count; i++) {
		const struct fatbin_gpu *gpu = gpus->items[i];
		json_t *device = json_object();

		set(device, "name",
		    *gpu->name ? json_text(gpu->name) : json_sprintf("sm_%u", (unsigned)gpu->cc));
		set(device, "cc", json_cc(gpu->cc));
		set(device, "architecture", json_text(gpu->architecture));
		set(device, "cores_per_sm", positive(gpu->cores_per_sm));
		set(device, "index", json_stated(gpu->index));
		set(device, "uuid", json_text(gpu->uuid));
		set(device, "driver_cuda", json_cuda(gpu->driver_cuda));
		set(device, "driver_version", json_text(gpu->driver_version));
		set(device, "driver_assumed", json_boolean(gpu->driver_assumed));
		set(device, "jit", json_string(modes[gpu->jit]));
		if (verdicts)
			set(device, "verdict", json_string(fatbin_verdict_name(verdicts[i])));
		json_array_append_new(array, device);
	}
	return array;
}

static json_t *describe_result(const struct record *record, size_t gpu)
{
	struct fatbin_result unread = { .cuda_error = -1,
					.reason = record->error ? record->error : MISSING_REASON };
	const struct fatbin_result *result =
		record->error || record->missing ? &unread : record->results.items[gpu];
	const struct fatbin_advice *item;
	json_t *advice = json_array();
	json_t *object = json_object();

	for (size_t i = 0; result != &unread && (item = fatbin_result_advice(result, i)); i++)
		json_array_append_new(advice, json_text(item->text));
	if (record->missing)
		json_array_append_new(advice, json_string(MISSING_ADVICE));
	set(object, "verdict", json_string(fatbin_verdict_name(result->verdict)));
	set(object, "cuda_error", json_stated(result->cuda_error));
	set(object, "message", json_text(result->message));
	set(object, "reason", json_text(result->reason));
	set(object, "advice", advice);
	set(object, "target", json_text(result->target));
	set(object, "oldest_driver", json_text(result->oldest_driver));
	set(object, "oldest_driver_cuda", json_cuda(result->oldest_driver_cuda));
	set(object, "units", positive(result->units));
	set(object, "units_failing", positive(result->units_failing));
	set(object, "symbol", json_text(result->symbol));
	return object;
}

static json_t *describe_reach(const struct run *run, const struct record *record)
{
	json_t *object = json_object();

	for (size_t i = 0; i < run->range.count; i++) {
		char *cc = text_of("%u.%u",
				   DOTTED(((const struct fatbin_gpu *)run->range.items[i])->cc));

		set(object, cc, json_string(fatbin_verdict_name(reach_of(record, i).verdict)));
		free(cc);
	}
	return object;
}

static json_t *describe_kernel(const struct run *run, const struct kernel *kernel)
{
	json_t *missing_on = json_array();
	json_t *images = json_array();

	for (size_t i = 0; i < kernel->image_count; i++) {
		const struct kernel_image *image = &kernel->images[i];

		json_array_append_new(images,
				      json_pack("{ss so so so}", "arch", image->arch, "registers",
						json_stated(image->registers), "shared_bytes",
						json_stated(image->shared_bytes), "code_bytes",
						json_stated(image->code_bytes)));
	}
	for (size_t i = 0; i < run->gpus.count; i++)
		if (kernel->missing_on[i])
			json_array_append_new(missing_on, json_integer((json_int_t)i));
	return json_pack("{so so so so}", "name", json_text(kernel->name), "symbol",
			 json_text(kernel->symbol), "images", images, "missing_on", missing_on);
}

static void add_contents(const struct run *run, const struct record *record, json_t *file)
{
	const struct options *options = run->options;

	if (!run->gpus.count && !has_gate(options))
		set(file, "runs_on", describe_reach(run, record));
	if (options->images)
		set(file, "containers",
		    record->containers ? json_incref(record->containers) : json_array());
	if (options->extract)
		set(file, "extracted",
		    record->extracted ? json_incref(record->extracted) : json_array());
	if (record->verify)
		set(file, "verify", json_incref(record->verify));
	if (options->kernels) {
		json_t *kernels = json_array();

		for (size_t i = 0; i < record->kernels.count; i++)
			json_array_append_new(kernels,
					      describe_kernel(run, record->kernels.items[i]));
		set(file, "kernels", kernels);
	}
}

static json_t *describe_file(const struct run *run, const struct record *record)
{
	static const char *const links[] = { NULL, "shared", "static" };
	json_t *results = json_array();
	json_t *file = json_object();

	set(file, "path", json_text(record->path));
	set(file, "format", json_text(record->format ? fatbin_format_name(record->format) : NULL));
	set(file, "error", json_text(record->error));
	set(file, "missing", json_boolean(record->missing));
	set(file, "needed_by", json_text(record->needed_by ? record->needed_by->path : NULL));
	set(file, "not_found", texts(&record->not_found));
	set(file, "runtime", json_text(record->runtime));
	set(file, "runtime_link", json_text(links[record->runtime_link]));
	set(file, "sass", texts(&record->targets[FATBIN_CODE_SASS]));
	set(file, "ptx", texts(&record->targets[FATBIN_CODE_PTX]));
	set(file, "lto", texts(&record->targets[FATBIN_CODE_LTO]));
	set(file, "other", texts(&record->targets[FATBIN_CODE_OTHER]));
	set(file, "device_code_bytes", json_integer((json_int_t)record->code_bytes));
	for (size_t i = 0; i < run->gpus.count; i++)
		json_array_append_new(results, describe_result(record, i));
	set(file, "results", results);
	add_contents(run, record, file);
	return file;
}

static int write_piece(const char *piece, size_t size, void *context)
{
	(void)context;
	say_verbatim(piece, size);
	return 0;
}

void print_json(const struct run *run, const struct conclusion *conclusion)
{
	json_t *report = json_pack("{si ss si ss?}", "schema", SCHEMA, "version", fatbin_version(),
				   "exit_status", (int)conclusion->status, "notice", run->notice);
	json_t *files = json_array();

	set(report, "devices", describe_gpus(&run->gpus, conclusion->verdicts));
	set(report, "hidden_devices", describe_gpus(&run->hidden, NULL));
	for (size_t i = 0; i < run->records.count; i++)
		json_array_append_new(files, describe_file(run, run->records.items[i]));
	set(report, "files", files);
	if (conclusion->sizes)
		json_object_set(report, "sizes", conclusion->sizes);
	if (conclusion->gate)
		json_object_set(report, "gate", conclusion->gate);
	if (conclusion->diff)
		json_object_set(report, "diff", conclusion->diff);
	/* One line of ASCII: reports from many machines can be joined, and no code page spoils one.
	 */
	json_dump_callback(report, write_piece, NULL, JSON_ENSURE_ASCII);
	end_line();
	json_decref(report);
}
