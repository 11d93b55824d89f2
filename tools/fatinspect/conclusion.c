#include "conclusion.h"

#include "common/output.h"
#include "actions/inspect.h"

json_t *json_cc(uint32_t cc)
{
	return json_sprintf("%u.%u", DOTTED(cc));
}

json_t *json_cuda(uint32_t version)
{
	return version ? json_sprintf("%u.%u", DOTTED_CUDA(version)) : json_null();
}

struct reach joint_reach(const struct list *records, size_t gpu)
{
	struct reach joint = { FATBIN_VERDICT_NONE, 0 };

	for (size_t i = 0; i < records->count; i++) {
		struct reach own = reach_of(records->items[i], gpu);

		joint.verdict = fatbin_verdict_worse(joint.verdict, own.verdict);
		if (own.oldest_driver > joint.oldest_driver)
			joint.oldest_driver = own.oldest_driver;
	}
	return joint;
}

uint64_t code_bytes_of(const struct list *records)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < records->count; i++) {
		const struct record *record = records->items[i];

		bytes += record->origin == ORIGIN_NEEDED ? 0 : record->code_bytes;
	}
	return bytes;
}

static bool has_code_from(const struct list *records, enum origin last)
{
	for (size_t i = 0; i < records->count; i++) {
		const struct record *record = records->items[i];

		if (record->origin <= last && has_code(record))
			return true;
	}
	return false;
}

bool any_code(const struct list *records)
{
	return has_code_from(records, ORIGIN_NEEDED);
}

static void worsen(struct conclusion *conclusion, enum exit_status status)
{
	static const int ranks[] = {
		[EXIT_GOOD] = 0, [EXIT_UNKNOWN] = 1, [EXIT_FAILS] = 2, [EXIT_TROUBLE] = 3
	};

	if (ranks[status] > ranks[conclusion->status])
		conclusion->status = status;
}

static void conclude_gate(const struct run *run, struct conclusion *conclusion)
{
	uint64_t bytes = code_bytes_of(&run->records);
	json_t *failures = json_array();
	bool damaged = false;
	char text[2][24];

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		if (record->error && record->origin != ORIGIN_NEEDED) {
			add_gate_failure(failures, record->path, "damaged", NULL, "%s",
					 record->error);
			damaged = true;
		} else if (json_array_size(record->gate_failures)) {
			json_array_extend(failures, record->gate_failures);
			worsen(conclusion, EXIT_FAILS);
		}
	}
	if (bytes > run->options->max_size) {
		add_gate_failure(failures, NULL, "size", NULL,
				 "the device code takes %s (%llu bytes), over the limit of %s",
				 size_text(bytes, text[0]), (unsigned long long)bytes,
				 size_text(run->options->max_size, text[1]));
		worsen(conclusion, EXIT_FAILS);
	}
	if (!damaged && !has_code_from(&run->records, ORIGIN_FOUND)) {
		add_gate_failure(failures, NULL, "no_code", NULL, "no device code was found");
		worsen(conclusion, EXIT_UNKNOWN);
	}
	conclusion->gate =
		json_pack("{sb so}", "passed", !json_array_size(failures), "failures", failures);
}

static void conclude_diff(const struct run *run, struct conclusion *conclusion)
{
	conclusion->diff = compare_releases(run);
	if (json_array_size(json_object_get(conclusion->diff, "lost")))
		worsen(conclusion, EXIT_FAILS);
	if (json_array_size(json_object_get(conclusion->diff, "uncertain")) ||
	    (!any_code(&run->records) && !any_code(&run->old_records)))
		worsen(conclusion, EXIT_UNKNOWN);
}

static void conclude_gpu(const struct run *run, size_t gpu, struct conclusion *conclusion)
{
	enum fatbin_verdict verdict = FATBIN_VERDICT_NONE;

	for (size_t i = 0; i < run->records.count; i++)
		verdict = fatbin_verdict_worse(verdict, verdict_of(run->records.items[i], gpu));
	conclusion->verdicts[gpu] = verdict;
	/* A comparison fails only on what the new release loses. */
	if (run->options->diff)
		return;
	if (breaks(verdict))
		worsen(conclusion, EXIT_FAILS);
	else if (verdict == FATBIN_VERDICT_UNKNOWN ||
		 (verdict == FATBIN_VERDICT_NONE && run->options->gpu_sources.count))
		worsen(conclusion, EXIT_UNKNOWN);
}

static void conclude_records(const struct list *records, struct conclusion *conclusion)
{
	for (size_t i = 0; i < records->count; i++) {
		const struct record *record = records->items[i];
		const json_t *difference;
		size_t k;

		if (record->error)
			worsen(conclusion, EXIT_TROUBLE);
		/* An answer where we had no prediction is worth a report, but is no fault. */
		json_array_foreach (json_object_get(record->verify, "differences"), k, difference)
			if (!json_is_null(json_object_get(difference, "predicted")))
				worsen(conclusion, EXIT_FAILS);
	}
}

void conclude(const struct run *run, struct conclusion *conclusion)
{
	*conclusion = (struct conclusion){ 0 };
	conclusion->verdicts = zeroed(run->gpus.count, sizeof(*conclusion->verdicts));
	for (size_t i = 0; i < run->gpus.count; i++)
		conclude_gpu(run, i, conclusion);
	conclude_records(&run->records, conclusion);
	conclude_records(&run->old_records, conclusion);
	if (has_gate(run->options))
		conclude_gate(run, conclusion);
	if (run->options->diff)
		conclude_diff(run, conclusion);
	if (run->options->sizes)
		conclusion->sizes = total_sizes(run);
}

void release_conclusion(struct conclusion *conclusion)
{
	free(conclusion->verdicts);
	json_decref(conclusion->gate);
	json_decref(conclusion->sizes);
	json_decref(conclusion->diff);
}
