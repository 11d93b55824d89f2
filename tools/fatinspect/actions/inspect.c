#include "actions/inspect.h"

#include "common/output.h"

struct fatbin_open_options open_options(const struct run *run, enum origin origin, const char *name)
{
	struct fatbin_open_options options = { .size = sizeof(options), .name = name };

	if (run->options->check_flags & FATBIN_CHECK_DEEP)
		options.sweep = FATBIN_SWEEP_ALWAYS;
	else if (origin != ORIGIN_NAMED)
		options.sweep = FATBIN_SWEEP_IF_CUDA;
	return options;
}

struct fatbin_check_options check_options(const struct run *run)
{
	return (struct fatbin_check_options){ .size = sizeof(struct fatbin_check_options),
					      .flags = run->options->check_flags };
}

bool works_on_payloads(const struct options *options)
{
	return options->kernels || options->extract || options->verify;
}

json_t *json_text(const char *text)
{
	json_t *string = text ? json_string(text) : json_null();
	char *escaped;

	if (string)
		return string;
	escaped = printable(text);
	string = json_string(escaped);
	free(escaped);
	return string;
}

json_t *json_stated(int64_t figure)
{
	return figure < 0 ? json_null() : json_integer(figure);
}

static void take_stock(const fatbin_file *file, struct record *record)
{
	const struct fatbin_info *info = fatbin_file_info(file);
	const struct fatbin_target *target;

	record->format = info->format;
	record->runtime_link = info->runtime;
	record->runtime = info->runtime_name ? copy_of(info->runtime_name) : NULL;
	for (size_t i = 0; (target = fatbin_targets_get(info->targets, i)); i++)
		list_add(&record->targets[target->code], copy_of(target->name));
	for (size_t i = 0; i < info->container_count; i++)
		record->code_bytes += fatbin_file_container(file, i)->size;
}

static bool judge(const struct run *run, const fatbin_file *file, struct record *record,
		  struct fatbin_error *error)
{
	struct fatbin_check_options options = check_options(run);
	const struct fatbin_result *result;

	if (record->origin != ORIGIN_NAMED)
		options.flags |= FATBIN_CHECK_AS_PART;
	for (size_t i = 0; i < run->gpus.count; i++) {
		if (fatbin_check(file, run->gpus.items[i], &options, &result, error))
			return false;
		list_add(&record->results, (void *)result);
	}
	record->reach = zeroed(run->range.count, sizeof(*record->reach));
	for (size_t i = 0; i < run->range.count; i++) {
		record->reach[i].verdict = FATBIN_VERDICT_NONE;
		if (!has_code(record))
			continue;
		if (fatbin_check(file, run->range.items[i], &options, &result, error))
			return false;
		record->reach[i] = (struct reach){ result->verdict, result->oldest_driver_cuda };
		fatbin_result_free(result);
	}
	return true;
}

static bool look_inside(struct run *run, const fatbin_file *file, struct record *record,
			struct fatbin_error *error)
{
	const struct options *options = run->options;

	if (options->images && !list_containers(run, file, record, error))
		return false;
	if (options->verify && !verify_containers(run, file, record, error))
		return false;
	if (options->kernels && !list_kernels(run, file, record, error))
		return false;
	/* Gates, sizes and extraction are about the named paths, not about what they need. */
	if (record->origin == ORIGIN_NEEDED)
		return true;
	return (!options->required || check_required(run, file, record, error)) &&
	       (!options->sizes || measure_shares(run, file, record, error)) &&
	       (!options->extract || extract_images(run, file, record, error));
}

struct record *make_record(struct run *run, const fatbin_file *file,
			   const struct fatbin_error *open_error, const char *path,
			   enum origin origin)
{
	struct record *record = new_record(path, origin);
	struct fatbin_error error;

	if (!file) {
		fail_record(record, "%s", open_error->text);
		return record;
	}
	take_stock(file, record);
	if (!judge(run, file, record, &error) ||
	    (!run->reading_old && !look_inside(run, file, record, &error)))
		fail_record(record, "%s", error.text);
	return record;
}
