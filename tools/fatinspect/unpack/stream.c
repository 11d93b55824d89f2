#include "unpack/stream.h"

#include "common/output.h"
#include "unpack/names.h"

#define BLOCK_SIZE (64 * KIB)
#define LARGEST_IN_MEMORY (2 * MIB)

void fail_stream(struct stream *stream, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!stream->error)
		stream->error = text_of_list(format, arguments);
	va_end(arguments);
}

static void fail_from_system(struct stream *stream, const char *action)
{
	char *cause = os_error();

	fail_stream(stream, "cannot %s: %s", action, cause);
	free(cause);
}

void fail_from_archive(struct stream *stream, struct archive *archive)
{
	const char *cause = archive_error_string(archive);

	if (!cause || !*cause)
		cause = "its data cannot be unpacked";
	fail_stream(stream, "truncated or corrupt package: %.*s", (int)strcspn(cause, "\n"), cause);
}

/* Returns how many bytes were read, 0 at the end, or -1. */
static int64_t read_stream(struct stream *stream, void *buffer, size_t size)
{
	const uint8_t *held = stream->memory ? stream->memory : stream->head;
	uint64_t end = stream->memory ? stream->size : stream->head_size;
	int64_t got = 0;

	if (stream->position < end) {
		got = (int64_t)(size < end - stream->position ? size : end - stream->position);
		memcpy(buffer, held + stream->position, (size_t)got);
	} else if (stream->archive) {
		got = archive_read_data(stream->archive, buffer, size);
		if (got < 0)
			fail_from_archive(stream, stream->archive);
	} else if (!stream->memory) {
		got = os_read_at(stream->file, stream->position, buffer, size);
		if (got < 0)
			fail_from_system(stream, "read");
	}
	stream->position += got > 0 ? (uint64_t)got : 0;
	/* The limits were checked against the stated size, so the data may not exceed it. */
	if (stream->archive && stream->position > stream->size)
		fail_stream(stream, "corrupt package: a member is larger than its header says");
	return stream->error ? -1 : got;
}

static size_t read_fully(struct stream *stream, uint8_t *buffer, size_t size)
{
	size_t done = 0;
	int64_t got;

	while (done < size && (got = read_stream(stream, buffer + done, size - done)) > 0)
		done += (size_t)got;
	return done;
}

static struct stream *read_head(struct stream *stream)
{
	if (!stream->error)
		stream->head_size = read_fully(stream, stream->head, sizeof(stream->head));
	stream->position = 0;
	return stream;
}

struct stream *open_file_stream(const char *path)
{
	struct stream *stream = zeroed(1, sizeof(*stream));

	stream->file = os_open(path, &stream->size);
	if (stream->file == OS_NO_FILE)
		fail_from_system(stream, "open");
	return read_head(stream);
}

struct stream *open_member_stream(struct archive *archive, uint64_t size)
{
	struct stream *stream = zeroed(1, sizeof(*stream));

	stream->archive = archive;
	stream->file = OS_NO_FILE;
	stream->size = size;
	return read_head(stream);
}

void close_stream(struct stream *stream)
{
	if (stream->file != OS_NO_FILE)
		os_close(stream->file);
	free(stream->memory);
	free(stream->block);
	free(stream->error);
	free(stream);
}

enum wrapping wrapping_of(const struct stream *stream)
{
	static const struct {
		size_t offset;
		const char *magic;
		enum wrapping wrapping;
	} signs[] = {
		{ 0, "PK\3\4", WRAPPING_ZIP },
		{ 0, "PK\5\6", WRAPPING_ZIP },
		{ 0, "!<arch>\ndebian-binary", WRAPPING_DEB },
		{ 257, "ustar", WRAPPING_TAR },
		{ 0, "\x1f\x8b", WRAPPING_TAR },
		{ 0, "BZh", WRAPPING_TAR },
		{ 0, "\3757zXZ", WRAPPING_TAR },
		{ 0, "\x28\xb5\x2f\xfd", WRAPPING_TAR },
		{ 0, "\x50\x2a\x4d\x18", WRAPPING_TAR }, /* zstd, as pzstd writes it */
	};

	for (size_t i = 0; i < COUNT(signs); i++)
		if (stream->head_size >= signs[i].offset + strlen(signs[i].magic) &&
		    memcmp(stream->head + signs[i].offset, signs[i].magic,
			   strlen(signs[i].magic)) == 0)
			return signs[i].wrapping;
	return WRAPPING_NONE;
}

static void spool_to_file(struct stream *stream)
{
	uint8_t *block = must(malloc(4 * BLOCK_SIZE));
	size_t got;

	stream->file = os_create_spool();
	if (stream->file == OS_NO_FILE)
		fail_from_system(stream, "create a temporary file");
	while (!stream->error && (got = read_fully(stream, block, 4 * BLOCK_SIZE))) {
		show_progress("unpacking %llu of %llu MiB",
			      (unsigned long long)(stream->position / MIB),
			      (unsigned long long)(stream->size / MIB));
		if (!os_write(stream->file, block, got))
			fail_from_system(stream, "write a temporary file");
	}
	free(block);
}

bool spool_stream(struct stream *stream, bool to_memory)
{
	if (to_memory || (stream->archive && stream->size <= LARGEST_IN_MEMORY)) {
		/* Reading on to the end makes libarchive check the member's CRC. */
		uint8_t *memory = must(malloc((size_t)stream->size + 1));

		read_fully(stream, memory, (size_t)stream->size + 1);
		stream->memory = memory;
	} else if (stream->archive) {
		spool_to_file(stream);
	} else {
		return !stream->error;
	}
	if (stream->position != stream->size)
		fail_stream(stream, "truncated or corrupt package: a member is cut short");
	stream->archive = NULL;
	stream->position = 0;
	return !stream->error;
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
	struct stream *stream = context;

	(void)archive;
	*block = stream->block;
	return (la_ssize_t)read_stream(stream, stream->block, BLOCK_SIZE);
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct stream *stream = context;
	uint64_t base = whence == SEEK_END   ? stream->size
			: whence == SEEK_CUR ? stream->position
					     : 0;

	(void)archive;
	if (base + (uint64_t)offset > stream->size)
		return ARCHIVE_FATAL;
	stream->position = base + (uint64_t)offset;
	return (la_int64_t)stream->position;
}

/* Skipping nothing makes libarchive read instead, and so find out that the package is cut short. */
static la_int64_t skip(struct archive *archive, void *context, la_int64_t count)
{
	return seek(archive, context, count, SEEK_CUR) < 0 ? 0 : count;
}

static void enable_format(struct archive *archive, enum wrapping wrapping)
{
	if (wrapping == WRAPPING_ZIP) {
		archive_read_support_format_zip_seekable(archive);
	} else if (wrapping == WRAPPING_DEB) {
		archive_read_support_format_ar(archive);
	} else {
		/* One by one: for a filter that it lacks, libarchive would run a program. */
		if (archive_read_support_filter_gzip(archive) != ARCHIVE_OK ||
		    archive_read_support_filter_bzip2(archive) != ARCHIVE_OK ||
		    archive_read_support_filter_xz(archive) != ARCHIVE_OK ||
		    archive_read_support_filter_zstd(archive) != ARCHIVE_OK)
			die("libarchive was built without gzip, bzip2, xz or zstd");
		archive_read_support_format_tar(archive);
		archive_read_support_format_empty(archive);
	}
	prepare_names(archive);
}

struct archive *open_archive(struct stream *stream)
{
	enum wrapping wrapping = wrapping_of(stream);
	struct archive *archive;

	/* A zip file has its directory at the end. */
	if (wrapping == WRAPPING_ZIP && !spool_stream(stream, false))
		return NULL;
	archive = must(archive_read_new());
	stream->block = must(malloc(BLOCK_SIZE));
	enable_format(archive, wrapping);
	archive_read_set_callback_data(archive, stream);
	archive_read_set_read_callback(archive, read_block);
	if (!stream->archive) {
		archive_read_set_seek_callback(archive, seek);
		archive_read_set_skip_callback(archive, skip);
	}
	if (archive_read_open1(archive) == ARCHIVE_OK)
		return archive;
	if (wrapping == WRAPPING_ZIP)
		fail_stream(stream, "truncated or corrupt package: its zip directory is missing");
	fail_from_archive(stream, archive);
	archive_read_free(archive);
	return NULL;
}

/* Takes over name. */
static char *tidy(char *name)
{
	const char *start = name;
	size_t length;

	if (!name)
		return NULL;
	while (*start == '/' || starts_with(start, "./"))
		start += *start == '/' ? 1 : 2;
	length = strlen(start);
	while (length && start[length - 1] == '/')
		length--;
	memmove(name, start, length);
	name[length] = '\0';
	return name;
}

char *member_name(struct archive_entry *entry)
{
	char *name = entry_text(entry, archive_entry_pathname, archive_entry_pathname_w);

	return tidy(name ? name : copy_of("(a name that is not UTF-8)"));
}

char *member_link(struct archive_entry *entry)
{
	char *name = entry_text(entry, archive_entry_hardlink, archive_entry_hardlink_w);

	return tidy(name ? name
			 : entry_text(entry, archive_entry_symlink, archive_entry_symlink_w));
}
