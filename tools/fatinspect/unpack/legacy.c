/* Gives the tool that is made of records its packages, until it is a client of unpack.h. */
#include "actions/inspect.h"
#include "find/find.h"
#include "unpack/unpack.h"

static bool excludes(const char *path, size_t outside, void *context)
{
	return is_excluded(((struct run *)context)->options, path, outside);
}

static bool skips(const char *path, void *context)
{
	(void)context;
	return ends_with(path, ".py") || ends_with(path, ".h") || ends_with(path, ".hpp");
}

static enum interest interest(const struct member *member, void *context)
{
	(void)context;
	return fatbin_identify(member->head, member->head_size) ? INTEREST_WHOLE : INTEREST_NONE;
}

static void *take(const struct member *member, void *context)
{
	struct fatbin_open_options options =
		open_options(context, ORIGIN_FOUND, strrchr(member->path, '!') + 1);
	struct list records = { 0 };
	struct fatbin_error error;
	fatbin_file *file;
	void *record;

	if (member->memory)
		fatbin_open_memory(member->memory, (size_t)member->size, &options, &file, &error);
	else
		fatbin_open_descriptor(member->file, &options, &file, &error);
	record_found(context, file, &error, member->path, &records);
	record = records.count ? records.items[0] : NULL;
	list_clear(&records, NULL);
	return record;
}

static void discard(void *taken)
{
	const json_t *image;
	size_t i;

	json_array_foreach (((struct record *)taken)->extracted, i, image)
		os_remove(json_string_value(json_object_get(image, "path")));
	free_record(taken);
}

static struct unpack_client client_for(struct run *run)
{
	return (struct unpack_client){ run,	 works_on_payloads(run->options) ? 1 : run->jobs,
				       excludes, skips,
				       interest, take,
				       discard };
}

static void make_records(struct list *findings, struct list *records)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = findings->items[i];
		struct record *record = finding->taken;

		if (record) {
			free(record->path);
			record->path = copy_of(finding->path);
			list_add(records, record);
		} else {
			record_failure(finding->path,
				       finding->error ? finding->error : finding->advice, records);
		}
	}
	list_clear(findings, free_finding);
}

bool has_package_ending(const char *name)
{
	uint8_t head[FATBIN_IDENTIFY_SIZE];
	uint64_t size;
	os_file file = os_open(name, &size);
	int64_t got = os_read_at(file, 0, head, sizeof(head));

	os_close(file);
	return got >= 0 && may_be_package(name, head, (size_t)got, size, false);
}

bool must_be_package(const char *name)
{
	return ends_with(name, ".whl") || ends_with(name, ".conda") || ends_with(name, ".deb");
}

bool inspect_package(struct run *run, const char *path, const char *shown, struct list *records)
{
	struct unpack_client client = client_for(run);
	struct list findings = { 0 };
	bool opened = unpack_file(path, shown, !run->scanned, &client, &findings);

	make_records(&findings, records);
	return opened;
}

void inspect_image_directory(struct run *run, const char *path, struct list *records)
{
	struct unpack_client client = client_for(run);
	struct list findings = { 0 };

	unpack_image_directory(path, &client, &findings);
	make_records(&findings, records);
}
