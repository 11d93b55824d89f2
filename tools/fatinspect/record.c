#include "run.h"

struct record *new_record(const char *path, enum origin origin)
{
	struct record *record = zeroed(1, sizeof(*record));

	record->path = copy_of(path);
	record->origin = origin;
	return record;
}

void fail_record(struct record *record, const char *format, ...)
{
	va_list arguments;

	if (record->error)
		return;
	va_start(arguments, format);
	record->error = text_of_list(format, arguments);
	va_end(arguments);
}

static void free_result(void *result)
{
	fatbin_result_free(result);
}

void free_kernel(void *item)
{
	struct kernel *kernel = item;

	free(kernel->symbol);
	free(kernel->name);
	free(kernel->images);
	free(kernel->missing_on);
	free(kernel);
}

void free_share(void *item)
{
	struct share *share = item;

	free(share->arch);
	free(share->without);
	free(share);
}

void free_record(void *item)
{
	struct record *record = item;

	for (size_t i = 0; i < CODE_KINDS; i++)
		list_clear(&record->targets[i], free);
	list_clear(&record->not_found, free);
	list_clear(&record->results, free_result);
	list_clear(&record->kernels, free_kernel);
	list_clear(&record->kernel_targets, free);
	list_clear(&record->shares, free_share);
	json_decref(record->containers);
	json_decref(record->extracted);
	json_decref(record->verify);
	json_decref(record->gate_failures);
	free(record->reach);
	free(record->runtime);
	free(record->error);
	free(record->path);
	free(record);
}

bool has_code(const struct record *record)
{
	for (size_t i = 0; i < CODE_KINDS; i++)
		if (record->targets[i].count)
			return true;
	return false;
}

bool is_notable(const struct record *record)
{
	for (size_t i = 0; i < record->results.count; i++)
		if (verdict_of(record, i) != FATBIN_VERDICT_NONE)
			return true;
	return record->error || record->missing || has_code(record);
}

enum fatbin_verdict verdict_of(const struct record *record, size_t gpu)
{
	if (record->error || record->missing)
		return FATBIN_VERDICT_UNKNOWN;
	return ((const struct fatbin_result *)record->results.items[gpu])->verdict;
}

struct reach reach_of(const struct record *record, size_t gpu)
{
	if (record->error || record->missing)
		return (struct reach){ FATBIN_VERDICT_UNKNOWN, 0 };
	return record->reach[gpu];
}
