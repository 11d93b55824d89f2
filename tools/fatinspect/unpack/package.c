/* Packages. A member is read into memory or a nameless spool file, never under its own name. */
#include "common/output.h"
#include "unpack/image.h"
#include "unpack/stream.h"

#define NOT_A_PACKAGE "named like a package, but it is empty or something else"
#define MAX_DEPTH 4
#define MAX_MEMBERS 2000000
#define UNPACKED_ALLOWANCE (4 * GIB)
#define MAX_UNPACK_RATIO 200

/* What one package on disk may ask for, with all that is nested in it. */
struct budget {
	const struct unpack_client *client;
	uint64_t bytes;
	uint64_t members;
	bool spent;
};

/* One open archive. They form a stack, since packages nest. */
struct level {
	struct stream *stream;
	struct archive *archive;
	char *shown;	     /* what its members' paths start with */
	char *name;	     /* its own, in the level below */
	struct layer *layer; /* if it is one */
	struct image *image; /* if it has layers */
	struct list records;
	struct level *below;
	unsigned depth;
};

static bool has_package_ending(const char *name)
{
	static const char *const endings[] = { ".whl",	".zip",	   ".conda", ".deb",
					       ".tar",	".tar.gz", ".tgz",   ".tar.bz2",
					       ".tbz2", ".tar.xz", ".txz",   ".tar.zst",
					       ".tzst" };
	char *lower = lower_case(base_name(name));
	bool found = false;

	for (size_t i = 0; i < COUNT(endings); i++)
		found |= ends_with(lower, endings[i]);
	free(lower);
	return found;
}

static bool must_be_package(const char *name)
{
	return ends_with(name, ".whl") || ends_with(name, ".conda") || ends_with(name, ".deb");
}

/* Takes over the stream. */
static struct level *enter(const struct unpack_client *client, struct level *below,
			   struct stream *stream, const char *shown, const char *name,
			   struct layer *layer)
{
	struct level *level = zeroed(1, sizeof(*level));

	level->stream = stream;
	level->shown = copy_of(shown);
	level->name = copy_of(name);
	level->layer = layer;
	level->image = new_image(level->shown, client->discard);
	level->below = below;
	level->depth = below ? below->depth + 1 : 1;
	if (level->depth > MAX_DEPTH)
		fail_stream(stream, "past the limit of %d packages inside each other", MAX_DEPTH);
	else if (stream)
		level->archive = open_archive(stream);
	return level;
}

/* What a layer's entry gives is held back, since a later layer may remove it. */
static void deliver(struct level *level, const char *name, struct list *records)
{
	if (level->layer)
		add_findings(level->layer, name, records);
	else
		list_move(&level->records, records);
}

/* Returns the level below, which receives the findings; the last level's go to records. */
static struct level *leave(struct level *level, struct list *records)
{
	struct level *below = level->below;

	finish_image(level->image, &level->records);
	if (level->stream && level->stream->error)
		add_error(level->shown, level->stream->error, &level->records);
	if (level->layer || !below)
		list_move(below ? &below->records : records, &level->records);
	else
		deliver(below, level->name, &level->records);
	archive_read_free(level->archive);
	if (level->stream)
		close_stream(level->stream);
	free(level->shown);
	free(level->name);
	free(level);
	return below;
}

static void offer(const struct unpack_client *client, struct stream *stream, const char *shown,
		  struct list *findings)
{
	struct member member = { shown,	       stream->head, stream->head_size,
				 stream->size, NULL,	     OS_NO_FILE };
	enum interest interest;

	/* A thin archive has no bytes of its own, and its names must not lead out of the package.
	 */
	if (memcmp(stream->head, "!<thin>", 7) == 0 || client->skips(shown, client->context))
		return;
	interest = client->interest(&member, client->context);
	if (interest == INTEREST_NONE ||
	    (interest == INTEREST_WHOLE && !spool_stream(stream, false)))
		return;
	member.memory = stream->memory;
	member.file = stream->file;
	add_taken(shown, client->take(&member, client->context), findings);
}

static bool is_empty_tar(const struct stream *stream)
{
	static const uint8_t end_mark[512];

	return stream->head_size >= sizeof(end_mark) &&
	       memcmp(stream->head, end_mark, sizeof(end_mark)) == 0;
}

/* Returns the layer if the part is an archive that is yet to be read. */
static struct layer *take_image_part(struct level *level, const char *name, struct stream *stream)
{
	struct layer *layer = add_layer(level->image, name);

	if (wrapping_of(stream) == WRAPPING_TAR)
		return layer;
	if (is_empty_tar(stream))
		return NULL;
	if (stream->size <= MAX_MANIFEST_SIZE && spool_stream(stream, true))
		set_layer_document(level->image, layer, stream->memory, (size_t)stream->size);
	else
		set_layer_unreadable(layer);
	return NULL;
}

/* Takes over the stream of a member. Returns the level to go on with. */
static struct level *take_member(const struct unpack_client *client, struct level *level,
				 const char *name, const char *shown, struct stream *stream)
{
	bool is_binary = fatbin_identify(stream->head, stream->head_size) != FATBIN_FORMAT_UNKNOWN;
	struct list records = { 0 };

	if (wrapping_of(stream) && has_package_ending(name) &&
	    (level->layer || !is_image_part(name)))
		return enter(client, level, stream, shown, name, NULL);
	if (!level->layer && is_image_part(name) && (!is_binary || wrapping_of(stream))) {
		struct layer *layer = take_image_part(level, name, stream);

		if (layer)
			return enter(client, level, stream, level->shown, name, layer);
	} else if (must_be_package(name) && !starts_with(base_name(name), ".wh.")) {
		fail_stream(stream, NOT_A_PACKAGE);
	} else if (!stream->error) {
		offer(client, stream, shown, &records);
	}
	if (stream->error)
		add_error(shown, stream->error, &records);
	deliver(level, name, &records);
	close_stream(stream);
	return level;
}

static bool charge(struct budget *budget, struct level *level, uint64_t size)
{
	if (++budget->members > MAX_MEMBERS)
		fail_stream(level->stream, "past the limit of %d members", MAX_MEMBERS);
	else if (size > MAX_MEMBER_SIZE)
		fail_stream(level->stream, "past the limit of 16 GiB for one member");
	else if (size > budget->bytes)
		fail_stream(level->stream,
			    "past the limit on unpacked size: 4 GiB and %d times the "
			    "size of the package",
			    MAX_UNPACK_RATIO);
	budget->spent = level->stream->error != NULL;
	budget->bytes -= budget->spent ? 0 : size;
	return !budget->spent;
}

static struct level *take_entry(struct budget *budget, struct level *level,
				struct archive_entry *entry)
{
	uint64_t size = (uint64_t)archive_entry_size(entry);
	unsigned type = (unsigned)archive_entry_filetype(entry);
	char *name = member_name(entry);
	char *link = member_link(entry);
	char *shown = text_of("%s!%s", level->shown, name);

	show_progress("member %llu", (unsigned long long)budget->members);
	if (level->layer)
		note_entry(level->layer, name, type == AE_IFDIR, type == AE_IFLNK ? NULL : link);
	else if (link && is_image_part(name))
		set_layer_alias(add_layer(level->image, name), link);
	if (charge(budget, level, size) && !link && (type == AE_IFREG || !type) &&
	    (!budget->client->excludes(shown, strlen(shown) - strlen(name),
				       budget->client->context) ||
	     (!level->layer && is_image_part(name))))
		level = take_member(budget->client, level, name, shown,
				    open_member_stream(level->archive, size));
	free(shown);
	free(link);
	free(name);
	return level;
}

/* NULL at the end of the archive, or after an error. */
static struct archive_entry *next_entry(struct level *level)
{
	struct archive *archive = level->archive;
	struct archive_entry *entry;
	int status;

	if (!archive || level->stream->error)
		return NULL;
	status = archive_read_next_header(archive, &entry);
	/* A warning is about a name's character set. */
	if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
		return entry;
	if (status != ARCHIVE_EOF)
		fail_from_archive(level->stream, archive);
	else if ((archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
		 !level->layer &&
		 archive_filter_bytes(archive, 0) == archive_read_header_position(archive))
		fail_stream(level->stream, "truncated package: the tar file has no end mark");
	return NULL;
}

/* Reads level and all that is nested in it, until floor is the top again. */
static void read_levels(struct budget *budget, struct level *level, const struct level *floor,
			struct list *records)
{
	while (level != floor) {
		struct archive_entry *entry = budget->spent ? NULL : next_entry(level);

		level = entry ? take_entry(budget, level, entry) : leave(level, records);
	}
}

static struct budget budget_for(const struct unpack_client *client, const struct stream *stream)
{
	return (struct budget){ client, UNPACKED_ALLOWANCE + MAX_UNPACK_RATIO * stream->size, 0,
				false };
}

bool may_be_package(const char *path, const uint8_t *head, size_t head_size, uint64_t size,
		    bool named)
{
	(void)head, (void)head_size, (void)size;
	return named || has_package_ending(path);
}

bool unpack_file(const char *path, const char *shown, bool named,
		 const struct unpack_client *client, struct list *records)
{
	struct stream *stream = open_file_stream(path);
	struct budget budget = budget_for(client, stream);

	if (!wrapping_of(stream)) {
		close_stream(stream);
		if (named || !must_be_package(path))
			return false;
		add_error(shown, NOT_A_PACKAGE, records);
		return true;
	}
	read_levels(&budget, enter(client, NULL, stream, shown, "", NULL), NULL, records);
	return true;
}

static void take_image_file(const struct unpack_client *client, struct level *root,
			    const char *name)
{
	char *path = join_path(root->shown, name);

	if (os_status(path).kind == OS_FILE) {
		struct stream *stream = open_file_stream(path);
		struct budget budget = budget_for(client, stream);

		read_levels(&budget, take_member(client, root, name, path, stream), root, NULL);
	}
	free(path);
}

void unpack_image_directory(const char *path, const struct unpack_client *client,
			    struct list *records)
{
	static const char *const folders[] = { "blobs/sha256", "blobs/sha512" };
	struct level *root = enter(client, NULL, NULL, path, "", NULL);

	take_image_file(client, root, "index.json");
	for (size_t i = 0; i < COUNT(folders); i++) {
		char *folder = join_path(path, folders[i]);
		struct list names = { 0 };

		os_list_directory(folder, &names);
		list_sort(&names, compare_strings);
		for (size_t k = 0; k < names.count; k++) {
			char *name = join_path(folders[i], names.items[k]);

			take_image_file(client, root, name);
			free(name);
		}
		list_clear(&names, free);
		free(folder);
	}
	leave(root, records);
}
