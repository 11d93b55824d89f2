/* --kernels: the kernels of one file, each with the images that hold it. */
#include "common/demangle.h"
#include "common/os.h"
#include "common/parallel.h"
#include "actions/inspect.h"

struct census {
	const struct run *run;
	const fatbin_file *file;
	struct record *record;
	json_t *positions;  /* from symbol to its place in record->kernels */
	const char **archs; /* by payload */
	bool *fails;	    /* by container and GPU */
};

struct visit {
	struct census *census;
	const struct payload *payload;
};

static struct kernel *kernel_named(struct census *census, const char *symbol)
{
	struct list *kernels = &census->record->kernels;
	struct kernel *kernel;
	size_t position;

	if (map_get(census->positions, symbol, &position))
		return kernels->items[position];
	kernel = zeroed(1, sizeof(*kernel));
	kernel->symbol = copy_of(symbol);
	map_set(census->positions, symbol, kernels->count);
	list_add(kernels, kernel);
	return kernel;
}

static int note_kernel(const struct fatbin_kernel *found, void *context)
{
	const struct visit *visit = context;
	const struct payload *payload = visit->payload;
	struct kernel *kernel;
	size_t count;

	os_lock();
	kernel = kernel_named(visit->census, found->name);
	count = kernel->image_count++;
	/* The array doubles whenever its count reaches a power of two. */
	if (!(count & (count - 1)))
		kernel->images = must(
			realloc(kernel->images, (count ? 2 * count : 1) * sizeof(*kernel->images)));
	kernel->images[count] = (struct kernel_image){ visit->census->archs[payload->order],
						       payload->order,
						       payload->container,
						       found->registers,
						       found->shared_bytes,
						       found->code_bytes };
	os_unlock();
	return 0;
}

static bool read_kernels(const struct payload *payload, void *context, struct fatbin_error *error)
{
	struct visit visit = { context, payload };

	return !fatbin_image_kernels(visit.census->file, payload->container, payload->index,
				     note_kernel, &visit, error);
}

static int compare_images(const void *left, const void *right)
{
	const struct kernel_image *a = left;
	const struct kernel_image *b = right;

	return (a->order > b->order) - (a->order < b->order);
}

static void complete_kernel(size_t index, unsigned worker, void *context)
{
	const struct census *census = context;
	struct kernel *kernel = census->record->kernels.items[index];
	size_t gpus = census->run->gpus.count;

	(void)worker;
	kernel->name = demangle(kernel->symbol);
	qsort(kernel->images, kernel->image_count, sizeof(*kernel->images), compare_images);
	kernel->missing_on = zeroed(gpus, sizeof(bool));
	for (size_t gpu = 0; gpu < gpus; gpu++)
		kernel->missing_on[gpu] = true;
	for (size_t i = 0; i < kernel->image_count; i++) {
		const struct kernel_image *image = &kernel->images[i];

		kernel->code_bytes += image->code_bytes > 0 ? (uint64_t)image->code_bytes : 0;
		for (size_t gpu = 0; gpu < gpus; gpu++)
			kernel->missing_on[gpu] &= census->fails[image->container * gpus + gpu];
	}
}

static bool find_failing(struct census *census, struct fatbin_error *error)
{
	struct fatbin_check_options options = check_options(census->run);
	size_t containers = fatbin_file_info(census->file)->container_count;
	const struct list *gpus = &census->run->gpus;
	struct fatbin_pick pick;

	census->fails = zeroed(containers * gpus->count, sizeof(bool));
	for (size_t i = 0; i < containers * gpus->count; i++) {
		if (fatbin_container_pick(census->file, i / gpus->count,
					  gpus->items[i % gpus->count], &options, &pick, error))
			return false;
		census->fails[i] = pick.verdict == FATBIN_VERDICT_FAILS;
	}
	return true;
}

/* The record outlives the file, so it keeps its own copy of each target's name. */
static const char *kept_name(struct list *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->items[i], name) == 0)
			return names->items[i];
	list_add(names, copy_of(name));
	return names->items[names->count - 1];
}

static bool passes(const char *filter, const char *name)
{
	return strstr(name, filter) || wildcard_match(filter, name, "(");
}

static int compare_kernels(const void *left, const void *right)
{
	const struct kernel *a = *(const struct kernel *const *)left;
	const struct kernel *b = *(const struct kernel *const *)right;
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->symbol, b->symbol);
}

static void filter_kernels(const char *filter, struct list *kernels)
{
	size_t kept = 0;

	for (size_t i = 0; i < kernels->count; i++) {
		struct kernel *kernel = kernels->items[i];

		if (!filter || passes(filter, kernel->name) || passes(filter, kernel->symbol))
			kernels->items[kept++] = kernel;
		else
			free_kernel(kernel);
	}
	kernels->count = kept;
}

bool list_kernels(const struct run *run, const fatbin_file *file, struct record *record,
		  struct fatbin_error *error)
{
	struct census census = { run, file, record, json_object(), NULL, NULL };
	size_t count;
	struct payload *payloads = choose_payloads(run, file, &count);
	bool read;

	census.archs = zeroed(count, sizeof(*census.archs));
	for (size_t i = 0; i < count; i++)
		census.archs[i] =
			kept_name(&record->kernel_targets, payloads[i].image->target->name);
	read = find_failing(&census, error) &&
	       for_each_payload(run, payloads, count, read_kernels, &census, error);
	if (read) {
		parallel_for(record->kernels.count, run->jobs, complete_kernel, &census);
		filter_kernels(run->options->filter, &record->kernels);
		list_sort(&record->kernels, compare_kernels);
	} else {
		list_clear(&record->kernels, free_kernel);
	}
	json_decref(census.positions);
	free(census.archs);
	free(census.fails);
	free(payloads);
	return read;
}
