/* --sizes and --diff, which speak of all files together. */
#include "conclusion.h"
#include "actions/inspect.h"

/* Several named GPUs may share a compute capability. */
static void add_gpu(json_t *list, const struct fatbin_gpu *gpu)
{
	json_t *cc = json_cc(gpu->cc);
	const json_t *other;
	size_t i;

	json_array_foreach (list, i, other) {
		if (json_equal(cc, other)) {
			json_decref(cc);
			return;
		}
	}
	json_array_append_new(list, cc);
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = *(const struct share *const *)left;
	const struct share *b = *(const struct share *const *)right;

	return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
				  : strcmp(a->arch, b->arch);
}

/* Adds up count shares of one target. */
static json_t *total_share(const struct run *run, void *const *shares, size_t count)
{
	struct share total = { .arch = ((const struct share *)shares[0])->arch };
	json_t *to_jit = json_array();
	json_t *to_failure = json_array();

	for (size_t i = 0; i < count; i++) {
		const struct share *share = shares[i];

		total.images += share->images;
		total.stored += share->stored;
		total.unpacked += share->unpacked;
	}
	for (size_t gpu = 0; gpu < run->range.count; gpu++) {
		enum fatbin_verdict verdict = FATBIN_VERDICT_NONE;

		for (size_t i = 0; i < count; i++)
			verdict = fatbin_verdict_worse(
				verdict, ((const struct share *)shares[i])->without[gpu]);
		if (verdict == FATBIN_VERDICT_JIT || breaks(verdict))
			add_gpu(breaks(verdict) ? to_failure : to_jit, run->range.items[gpu]);
	}
	return json_pack("{ss sI sI sI so so}", "arch", total.arch, "images",
			 (json_int_t)total.images, "stored", (json_int_t)total.stored, "unpacked",
			 (json_int_t)total.unpacked, "then_jit", to_jit, "then_fails", to_failure);
}

json_t *total_sizes(const struct run *run)
{
	json_t *targets = json_array();
	struct list shares = { 0 };
	json_int_t unpacked = 0;
	json_int_t stored = 0;

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		for (size_t k = 0; k < record->shares.count; k++) {
			struct share *share = record->shares.items[k];

			list_add(&shares, share);
			stored += (json_int_t)share->stored;
			unpacked += (json_int_t)share->unpacked;
		}
	}
	list_sort(&shares, compare_shares);
	for (size_t first = 0, end = 0; first < shares.count; first = end) {
		while (end < shares.count &&
		       !compare_shares(&shares.items[first], &shares.items[end]))
			end++;
		json_array_append_new(targets, total_share(run, shares.items + first, end - first));
	}
	list_clear(&shares, NULL);
	return json_pack("{sI sI so}", "stored", stored, "unpacked", unpacked, "targets", targets);
}

/* The oldest driver with which a release loads on some GPU, and its size. */
static json_t *describe_release(const struct run *run, const char *path, const struct list *records)
{
	uint32_t oldest = 0;

	for (size_t i = 0; i < run->range.count; i++) {
		struct reach reach = joint_reach(records, i);

		if (loads(reach.verdict) && reach.oldest_driver &&
		    (!oldest || reach.oldest_driver < oldest))
			oldest = reach.oldest_driver;
	}
	return json_pack("{so so sI}", "path", json_text(path), "oldest_driver_cuda",
			 json_cuda(oldest), "device_code_bytes",
			 (json_int_t)code_bytes_of(records));
}

static bool is_loss(enum fatbin_verdict old, enum fatbin_verdict new)
{
	return (loads(old) && breaks(new)) ||
	       (old == FATBIN_VERDICT_PARTIAL && new == FATBIN_VERDICT_FAILS);
}

/* The key of the list that a GPU belongs in, or NULL if nothing changed for it. */
static const char *change_of(enum fatbin_verdict old, enum fatbin_verdict new)
{
	if (is_loss(old, new) || (loads(old) && new == FATBIN_VERDICT_NONE))
		return "lost";
	if (old == new || (!loads(old) && !loads(new)))
		return NULL;
	if (!loads(old))
		return "gained";
	return new == FATBIN_VERDICT_UNKNOWN ? "uncertain"
	       : new == FATBIN_VERDICT_JIT   ? "to_jit"
					     : "to_native";
}

/* A file's path within its release. */
static const char *inner_path(const struct record *record, const char *root)
{
	const char *path = record->path + (starts_with(record->path, root) ? strlen(root) : 0);

	return path + strspn(path, "/\\!");
}

/* A file that never ran on a GPU must not hide that another has stopped doing so. */
static bool *find_losses_by_file(const struct run *run)
{
	bool *lost = zeroed(run->range.count, sizeof(*lost));
	json_t *positions = json_object();
	size_t position;

	for (size_t i = 0; i < run->old_records.count; i++)
		map_set(positions, inner_path(run->old_records.items[i], run->options->diff), i);
	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *new = run->records.items[i];

		if (!map_get(positions, inner_path(new, run->options->paths.items[0]), &position))
			continue;
		for (size_t gpu = 0; gpu < run->range.count; gpu++)
			lost[gpu] |=
				is_loss(reach_of(run->old_records.items[position], gpu).verdict,
					reach_of(new, gpu).verdict);
	}
	json_decref(positions);
	return lost;
}

static bool any_error(const struct list *records)
{
	for (size_t i = 0; i < records->count; i++)
		if (((const struct record *)records->items[i])->error)
			return true;
	return false;
}

json_t *compare_releases(const struct run *run)
{
	const struct options *options = run->options;
	json_t *diff = json_pack("{s[] s[] s[] s[] s[] so so}", "gained", "lost", "to_jit",
				 "to_native", "uncertain", "old",
				 describe_release(run, options->diff, &run->old_records), "new",
				 describe_release(run, options->paths.items[0], &run->records));
	/* With a file that cannot be read, nothing is known to be gained. */
	bool comparable = !any_error(&run->old_records);
	bool *lost = find_losses_by_file(run);

	for (size_t i = 0; i < run->range.count; i++) {
		const char *change = lost[i] ? "lost"
				     : !comparable
					     ? NULL
					     : change_of(joint_reach(&run->old_records, i).verdict,
							 joint_reach(&run->records, i).verdict);

		if (change)
			add_gpu(json_object_get(diff, change), run->range.items[i]);
	}
	free(lost);
	return diff;
}
