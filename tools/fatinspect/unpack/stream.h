/* The bytes of a package or of one of its members, and libarchive on top of them. */
#ifndef FATINSPECT_STREAM_H
#define FATINSPECT_STREAM_H

#include <archive.h>
#include <archive_entry.h>

#include <fatbin.h>

#include "common/os.h"

#define MAX_MEMBER_SIZE (16 * GIB)

/* One of archive, file and memory holds the bytes. Only the last two can seek. */
struct stream {
	struct archive *archive; /* positioned at the member */
	os_file file;
	uint8_t *memory;
	uint64_t size; /* for a member, as its header states it */
	uint64_t position;
	uint8_t head[FATBIN_IDENTIFY_SIZE];
	size_t head_size;
	uint8_t *block; /* libarchive's current input */
	char *error;	/* the first failure */
};

enum wrapping {
	WRAPPING_NONE,
	WRAPPING_TAR, /* perhaps compressed */
	WRAPPING_ZIP,
	WRAPPING_DEB,
};

/* These read the head. Call close_stream() whether or not the stream has an error. */
struct stream *open_file_stream(const char *path);
struct stream *open_member_stream(struct archive *archive, uint64_t size);
void close_stream(struct stream *stream);

enum wrapping wrapping_of(const struct stream *stream);

/* Makes a stream seekable: in memory if it is small or to_memory is set, else in a spool file. */
bool spool_stream(struct stream *stream, bool to_memory);

/* NULL after an error. Release the archive before the stream. */
struct archive *open_archive(struct stream *stream);
void fail_stream(struct stream *stream, const char *format, ...) PRINTF(2, 3);
void fail_from_archive(struct stream *stream, struct archive *archive);

/* A member's name, or the name that it links to, as UTF-8 without a leading "./" or "/". */
char *member_name(struct archive_entry *entry);
char *member_link(struct archive_entry *entry);

#endif
