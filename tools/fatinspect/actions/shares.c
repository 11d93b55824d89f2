/* --sizes: the bytes of each target in one file, and what the GPUs would do without it. */
#include "actions/inspect.h"

static struct share *share_of(struct record *record, struct list *targets,
			      const struct fatbin_target *target)
{
	struct share *share;

	for (size_t i = 0; i < targets->count; i++)
		if (targets->items[i] == target)
			return record->shares.items[i];
	share = zeroed(1, sizeof(*share));
	share->arch = copy_of(target->name);
	share->rank = (uint64_t)((target->code + CODE_KINDS - 1) % CODE_KINDS) << 40 |
		      (uint64_t)target->cc << 8 | (uint8_t)target->suffix;
	list_add(&record->shares, share);
	list_add(targets, (void *)target);
	return share;
}

static bool try_without(const struct run *run, const fatbin_file *file, const struct record *record,
			const struct fatbin_target *target, struct share *share,
			struct fatbin_error *error)
{
	struct fatbin_check_options options = check_options(run);
	const struct fatbin_result *result;

	options.without = target;
	share->without = zeroed(run->range.count, sizeof(*share->without));
	for (size_t i = 0; i < run->range.count; i++) {
		const struct fatbin_gpu *gpu = run->range.items[i];

		share->without[i] = FATBIN_VERDICT_NONE;
		if (!loads(record->reach[i].verdict) || gpu->cc < target->cc)
			continue;
		if (fatbin_check(file, gpu, &options, &result, error))
			return false;
		if (result->verdict != record->reach[i].verdict)
			share->without[i] = result->verdict;
		fatbin_result_free(result);
	}
	return true;
}

bool measure_shares(const struct run *run, const fatbin_file *file, struct record *record,
		    struct fatbin_error *error)
{
	const struct fatbin_image *image;
	struct list targets = { 0 };
	bool judged = true;

	for (size_t i = 0; i < fatbin_file_info(file)->container_count; i++) {
		for (size_t k = 0; (image = fatbin_file_image(file, i, k)); k++) {
			struct share *share = share_of(record, &targets, image->target);

			share->images++;
			share->stored += image->stored_size;
			share->unpacked += image->size;
		}
	}
	for (size_t i = 0; judged && i < targets.count; i++)
		judged = try_without(run, file, record, targets.items[i], record->shares.items[i],
				     error);
	list_clear(&targets, NULL);
	if (!judged)
		list_clear(&record->shares, free_share);
	return judged;
}
