/* Records a call that the driver refused, with all that is needed to explain it later. */
#define _GNU_SOURCE

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "watch/watch.h"

/* A refusal that the program has survived this often is not recorded again. */
#define MAX_REPEATS 8

atomic_bool progress_due = true;

static atomic_uint progress_count;
static atomic_uint refusal_count;
static atomic_bool nameless_refusal;

/* Too large for the stack of some threads. */
struct places {
	struct mapping image;
	struct mapping caller;
};

void note_progress(void)
{
	if (atomic_load_explicit(&progress_due, memory_order_relaxed) &&
	    atomic_exchange(&progress_due, false)) {
		progress_count++;
		write_path(RECORD_PROGRESS, NULL);
	}
}

bool has_nameless_refusal(void)
{
	return nameless_refusal;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

/* No handle of the driver has the top bit set. */
static const void *key_of(const struct origin *origin, int error, const char *symbol)
{
	uint64_t hash = mix(mix(mix(0, (uintptr_t)origin), (uint64_t)error), (uint64_t)getpid());

	while (*symbol)
		hash = mix(hash, (unsigned char)*symbol++);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (const void *)(uintptr_t)(hash | UINT64_C(1) << 63);
}

/* Whether this has been recorded, and nothing that matters has happened since. */
static bool is_repeat(const struct origin *origin, int error, const char *symbol)
{
	struct handle *seen = add_handle(key_of(origin, error, symbol), NULL, "");
	uint32_t progress = progress_count;

	if (!seen)
		return false;
	if (seen->refusals >= MAX_REPEATS || (seen->refusals && seen->progress == progress))
		return true;
	seen->refusals++;
	seen->progress = progress;
	return false;
}

/* The driver may have refused the image because it is cut short, so nothing in it is trusted. */
static struct copy locate_image(const struct origin *origin, struct mapping *mapping,
				struct record *record)
{
	const void *image = origin->image;
	bool in_file;

	find_mapping(image, mapping);
	if (origin->lasts && unwrap_image(image, mapping->readable) != image) {
		image = unwrap_image(image, mapping->readable);
		find_mapping(image, mapping);
	}
	in_file = *mapping->path && !strstr(mapping->path, " (deleted)");
	record->image_offset = mapping->offset;
	if (*origin->copy.name) {
		record->image_size = origin->copy.size;
		return origin->copy;
	}
	if (origin->size && origin->size < mapping->readable)
		mapping->readable = origin->size;
	if (origin->lasts || (in_file && !mapping->writable))
		record->image_size = image_size(image, mapping->readable);
	return record->image_size && (!in_file || mapping->writable)
		       ? write_copy(image, record->image_size)
		       : (struct copy){ 0 };
}

void note_refusal(const char *call, int error, struct origin *origin, const char *symbol,
		  const void *caller)
{
	struct record record = { .kind = RECORD_REFUSAL, .cuda_error = (uint32_t)error };
	const char *texts[RECORD_TEXTS] = { [TEXT_CALL] = call, [TEXT_SYMBOL] = symbol };
	struct places *places;
	struct copy copy;
	unsigned count;

	if (!symbol || !*symbol)
		nameless_refusal = true;
	/* A load has no symbol, and its buffer may hold other code each time. */
	if (symbol && is_repeat(origin, error, symbol))
		return;
	count = refusal_count > WATCH_MAX_REFUSALS ? refusal_count : refusal_count++;
	if (count == WATCH_MAX_REFUSALS)
		write_path(RECORD_LIMIT, NULL);
	if (count >= WATCH_MAX_REFUSALS)
		return;
	places = mmap(NULL, sizeof(*places), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (places == MAP_FAILED)
		return;
	find_mapping(origin ? origin->caller : caller, &places->caller);
	texts[TEXT_CALLER] = places->caller.path;
	if (origin && origin->path) {
		texts[TEXT_PATH] = origin->path;
		record.flags = RECORD_WHOLE_FILE;
	} else if (origin) {
		origin->refused = true;
		copy = locate_image(origin, &places->image, &record);
		texts[TEXT_PATH] = places->image.path;
		texts[TEXT_COPY] = copy.name;
	}
	if (origin && origin->registered)
		record.kind = RECORD_WANTED;
	describe_gpu(&record);
	texts[TEXT_MESSAGE] = error_message(error);
	write_record(record, texts);
	progress_due = true;
	munmap(places, sizeof(*places));
}
